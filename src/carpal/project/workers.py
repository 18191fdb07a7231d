"""The processes that do a run's work, here or on a Dask cluster."""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from importlib import import_module
from threading import Thread
from typing import Any

import psutil
from joblib import cpu_count, parallel_config
from threadpoolctl import threadpool_limits

from carpal.errors import UserError
from carpal.project.parameters import ClusterSettings
from carpal.runtime.parallel import spread

Background = Callable[..., Future]


@contextmanager
def working(jobs: int | None, cluster: ClusterSettings) -> Iterator[Background]:
    """Give `spread` its workers, and yield a function that hands one task to a local worker without waiting."""
    jobs = jobs or cpu_count()

    def aside(work: Callable[..., Any], *task: Any) -> None:
        with _local(jobs):  # joblib's settings belong to one thread
            spread(work, [task])

    def background(work: Callable[..., Any], *task: Any) -> Future:
        if jobs > 1:
            return couriers.submit(aside, work, *task)
        done: Future = Future()
        done.set_result(work(*task))
        return done

    with ExitStack() as stack:
        # Sums depend on how many threads share them, so this process gets one, as each worker does.
        stack.enter_context(threadpool_limits(1))
        stack.enter_context(warnings.catch_warnings())
        _hide_warnings()
        stack.enter_context(_on_cluster(cluster) if cluster.enabled else _local(jobs))
        couriers = ThreadPoolExecutor(jobs)
        stack.callback(couriers.shutdown, cancel_futures=True)
        background(int)  # the workers load their libraries while this process reads the cohort
        yield background


def _local(jobs: int) -> AbstractContextManager:
    return parallel_config(
        "loky",
        n_jobs=jobs,
        inner_max_num_threads=1,
        max_nbytes=None,  # or joblib would put patients' rows in the system's temporary folder
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    Thread(target=_end_with, args=(parent,), daemon=True).start()
    _hide_warnings()
    import_module("carpal.pipeline_registry")


def _end_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def _hide_warnings() -> None:
    # Libraries' warnings are for developers, who ask for them with PYTHONWARNINGS.
    if not sys.warnoptions:
        warnings.simplefilter("ignore")


@contextmanager
def _on_cluster(cluster: ClusterSettings) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("Running on a cluster needs Dask. Install carpal with its extra: carpal[cluster].") from None
    with Client(cluster.address, timeout=cluster.wait_seconds), parallel_config("dask"):
        yield
