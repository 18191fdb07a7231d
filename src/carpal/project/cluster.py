"""Sending `spread`'s tasks to a Dask cluster."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from carpal.errors import UserError
from carpal.project.keys import code_key
from carpal.project.parameters import ClusterSettings
from carpal.project.workers import load_pipelines, work_quietly_on_one_thread
from carpal.runtime import progress

try:
    from distributed import Client, KilledWorker, Worker, WorkerPlugin
except ImportError:
    raise UserError("Running on a cluster needs Dask. Install carpal with its extra: carpal[cluster].") from None


class _LikeALocalWorker(WorkerPlugin):
    """Dask applies it to each worker, also to those that join later."""

    name = "carpal"

    def setup(self, worker: Worker) -> None:
        load_pipelines()
        work_quietly_on_one_thread()


@contextmanager
def on_cluster(settings: ClusterSettings) -> Iterator[None]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it retries what it logs, or raises it
    try:
        client = Client(settings.address, timeout=settings.wait_seconds, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {settings.address}. Start one with `dask scheduler`, or correct "
            "cluster.address."
        ) from error
    with client:
        _require_like_workers(client, settings)
        client.register_plugin(_LikeALocalWorker())
        try:
            with parallel_config("dask", client=client, wait_for_workers_timeout=settings.wait_seconds):
                yield
        except KilledWorker as error:
            raise UserError(
                "One task ended several Dask workers in turn, most often for lack of memory. Give the workers more, "
                "then run again to resume."
            ) from error


def _require_like_workers(client: Client, settings: ClusterSettings) -> None:
    """Other code would give other figures, which the cache would then take for ours."""
    try:
        client.wait_for_workers(1, timeout=settings.wait_seconds)
    except TimeoutError:
        raise UserError(
            f"The scheduler has no workers. Start some with `dask worker {settings.address} --nthreads 1`."
        ) from None
    keys = client.run(code_key, on_error="return")
    if unlike := sorted(address for address, key in keys.items() if key != code_key()):
        raise UserError(
            f"The Dask worker at {unlike[0]} lacks carpal, or has another version of it or of its libraries. "
            "Install the same versions on every machine, and restart the workers."
        )
    progress.say(f"Fitting on {len(keys)} Dask workers at {settings.address}.")
