"""Independent tasks, run wherever `joblib.parallel_config` says: here, on local workers or on Dask."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

Result = TypeVar("Result")


def spread(work: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> list[Result]:
    """`work(*task)` for each task, in order. `work` uses one thread and takes its seed from its task."""
    # Bound, because joblib stores a large bare argument on one Dask worker, and loses the task if that worker dies.
    return Parallel()(delayed(partial(_alone, work, task))() for task in tasks)


def _alone(work: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    with parallel_config("sequential"):  # or a forest on a Dask worker would send its trees back to the cluster
        return work(*task)
