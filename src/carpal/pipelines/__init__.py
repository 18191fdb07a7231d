"""Kedro pipelines: wiring only."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any


def fixing(work: Callable[..., Any], **arguments: Any) -> Callable[..., Any]:
    """`work` with some arguments fixed. It keeps its name and source, which kedro-viz shows."""
    return update_wrapper(partial(work, **arguments), work)
