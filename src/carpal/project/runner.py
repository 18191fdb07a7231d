"""Runs the nodes whose content keys are new, then publishes."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout
from kedro.io import CatalogProtocol
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner

from carpal.errors import UserError
from carpal.project import STAGES, STUDIES, cache, study_of
from carpal.project.cache import Slot
from carpal.project.datasets import Stored
from carpal.project.keys import code_key, dataset_keys, named_files
from carpal.project.parameters import PREFIX
from carpal.project.publishing import hide_from_git, publish, refuse_to_bury
from carpal.project.summary import show_summary
from carpal.project.work import Work

CACHE = "cache"


class CachingRunner(SequentialRunner):
    """Takes any part of `graph`, and adds the nodes upstream of it: what is on disk is trusted only by its key."""

    def __init__(self, graph: Pipeline, folder: Path) -> None:
        super().__init__()
        self._graph = graph
        self._folder = folder

    def _run(self, pipeline: Pipeline, catalog: CatalogProtocol, hook_manager: Any = None, run_id: Any = None) -> None:
        nodes = _in_order(self._graph, pipeline)
        studies = {study_of(node.outputs[0]) for node in nodes}
        simulated = {study for study in studies if not catalog.load(f"{PREFIX}{study}.file")}
        files = named_files(catalog)
        keys = dataset_keys(self._graph, catalog, files)
        home = self._folder / CACHE / code_key()
        slots = {}
        for node in nodes:
            for number, name in enumerate(node.outputs):
                dataset = cast(Stored, catalog.get(name))
                slots[name] = Slot(dataset, home / keys[name] / f"{number}{dataset.filepath.suffix}")

        with _locked(self._folder):
            refuse_to_bury(self._folder, simulated)
            home.mkdir(exist_ok=True)
            cache.sweep(home)
            if todo := [node for node in nodes if not cache.holds(home / keys[node.outputs[0]])]:
                Work(catalog, slots, simulated, files, hook_manager, run_id).do(todo)
            kept = publish(self._folder, slots, keys, simulated, home)
            for other in home.parent.iterdir():  # other versions' work, which no key will match again
                if other != home and re.fullmatch(r"[0-9a-f]{24}", other.name):
                    shutil.rmtree(other, ignore_errors=True)
            show_summary(self._folder, slots, kept, reused=len(nodes) - len(todo), total=len(nodes))


def _in_order(graph: Pipeline, wanted: Pipeline) -> list[Node]:
    """`wanted` and its upstream nodes. Every study is read and planned first, so bad input stops before any fitting."""
    needed = graph.to_nodes(*(node.name for node in wanted.nodes))
    parents = needed.node_dependencies

    def turn(node: Node) -> tuple[bool, int, int]:
        checks = any(name.endswith(("_cohort", "_split_plan")) for name in node.outputs)
        return not checks, STUDIES.index(study_of(node.outputs[0])), list(STAGES).index(node.namespace or "")

    order: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in order:
            for parent in sorted(parents[node]):
                visit(parent)
            order[node] = None

    for node in sorted(needed.nodes, key=turn):
        visit(node)
    return list(order)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    hide_from_git(folder / CACHE)
    lock = FileLock(folder / CACHE / "run.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another run is writing to {folder}. Wait for it to end, or set another output_dir.") from None
    try:
        yield
    finally:
        lock.release()
