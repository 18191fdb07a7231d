"""Where a long node may keep its half-done work."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_FOLDER: ContextVar[Path | None] = ContextVar("scratch", default=None)


def folder() -> Path | None:
    """A folder that this node finds again whenever its data and settings are the same; None outside a run.

    Call it from the node itself, and hand the path to workers.
    """
    if path := _FOLDER.get():
        path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def kept_in(path: Path) -> Iterator[None]:
    token = _FOLDER.set(path)
    try:
        yield
    finally:
        _FOLDER.reset(token)
