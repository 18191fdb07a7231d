"""Independent tasks, run wherever `joblib.parallel_config` says: here, on local workers or on Dask."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, delayed

Result = TypeVar("Result")


def spread(work: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> list[Result]:
    """`work(*task)` for each task, in order. `work` uses one thread and takes its seed from its task."""
    return Parallel()(delayed(work)(*task) for task in tasks)
