"""Progress: one line per stage, and on a terminal the node that is running."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kedro.pipeline import Node
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from carpal.project import STAGES, study_of
from carpal.runtime import progress


def plain_console() -> Console:
    """Users' names for things may hold brackets and colons, which are not markup."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:  # in a file, a sentence or a row stays on one line
        console.soft_wrap, console.width = True, 120
    return console


@contextmanager
def showing_progress(total: int) -> Iterator[Callable[[Node], None]]:
    """Yield the function to call as each node begins."""
    console = plain_console()
    columns = (SpinnerColumn("line"), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=total)
    stages = set()

    def begin(node: Node) -> None:
        stage, _, step = node.name.partition(".")
        if (line := f"{study_of(node.outputs[0]).capitalize()}: {STAGES[stage]}") not in stages:
            stages.add(line)
            console.print(line, style="dim")
        bar.update(task, description=step.replace("_", " "), advance=1)

    class Lines(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            console.print(f"  {record.getMessage()}", soft_wrap=True)

    progress.LOGGER.addHandler(lines := Lines())
    try:
        with bar:
            yield begin
    finally:
        progress.LOGGER.removeHandler(lines)
