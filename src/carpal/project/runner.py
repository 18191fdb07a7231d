"""Runs the nodes whose content keys are new, then publishes."""

import re
import shutil
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout
from kedro.io import CatalogProtocol
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner
from pluggy import PluginManager

from carpal.errors import UserError
from carpal.project import STUDIES, cache, study_of
from carpal.project.cache import Slot
from carpal.project.datasets import Figure, Stored
from carpal.project.keys import code_key, dataset_keys, named_files
from carpal.project.parameters import PREFIX
from carpal.project.publishing import publish, refuse_to_bury
from carpal.project.summary import show_summary
from carpal.project.terminal import showing_progress
from carpal.project.workers import working
from carpal.runtime import scratch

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
                _Work(catalog, slots, simulated, files, hook_manager, run_id).do(todo)
            kept = publish(self._folder, slots, keys, simulated, home)
            for other in home.parent.iterdir():  # other versions' work, which no key will match again
                if other != home and re.fullmatch(r"[0-9a-f]{24}", other.name):
                    shutil.rmtree(other, ignore_errors=True)
            show_summary(self._folder, slots, kept, reused=len(nodes) - len(todo), total=len(nodes))


class _Work:
    """The nodes of one run. Figures go to the workers and are drawn while later nodes run here."""

    def __init__(
        self,
        catalog: CatalogProtocol,
        slots: dict[str, Slot],
        simulated: set[str],
        files: dict[str, str | None],
        hooks: PluginManager,
        run_id: str,
    ) -> None:
        self._catalog, self._slots, self._simulated, self._files = catalog, slots, simulated, files
        self._hooks, self._run_id = hooks.hook, run_id

    def do(self, nodes: list[Node]) -> None:
        jobs, cluster = (self._catalog.load(PREFIX + name) for name in ("jobs", "cluster"))
        drawing: dict[str, Future] = {}
        with working(jobs, cluster) as background, showing_progress(len(nodes)) as begin:
            for node in nodes:
                begin(node)
                for name, figure in drawing.items():
                    if name in node.inputs or figure.done():
                        figure.result()
                inputs = {name: self._slots.get(name) or self._catalog.load(name) for name in node.inputs}
                outputs = {name: self._slots[name] for name in node.outputs}
                simulated = study_of(node.outputs[0]) in self._simulated
                if all(isinstance(slot.dataset, Figure) for slot in outputs.values()):
                    drawing |= dict.fromkeys(outputs, background(_draw, node, inputs, outputs, simulated))
                else:
                    cache.store(self._call(node, _read(inputs)), outputs, simulated)
            for figure in drawing.values():
                figure.result()

    def _call(self, node: Node, inputs: dict[str, Any]) -> dict[str, Any]:
        about = {"node": node, "catalog": self._catalog, "inputs": inputs, "is_async": False, "run_id": self._run_id}
        self._hooks.before_node_run(**about)
        with scratch.kept_in(self._slots[node.outputs[0]].path.parent.with_suffix(".scratch")):
            outputs = node.run(inputs)
        if self._files.keys() & inputs.keys() and named_files(self._catalog) != self._files:
            raise UserError("A data file or dictionary changed while it was being read. Save it, then run again.")
        self._hooks.after_node_run(**about, outputs=outputs)
        return outputs


def _draw(node: Node, inputs: dict[str, Any], outputs: dict[str, Slot], simulated: bool) -> None:
    cache.store(node.run(_read(inputs)), outputs, simulated)


def _read(inputs: dict[str, Any]) -> dict[str, Any]:
    # Always from the cache, so that a resumed run sees exactly what an undisturbed one does.
    return {name: value.read() if isinstance(value, Slot) else value for name, value in inputs.items()}


def _in_order(graph: Pipeline, wanted: Pipeline) -> list[Node]:
    """`wanted` and its upstream nodes. Every study is read and planned first, so bad input stops before any fitting."""
    from carpal.pipeline_registry import STAGES

    needed = graph.to_nodes(*(node.name for node in wanted.nodes))
    parents = needed.node_dependencies

    def turn(node: Node) -> tuple[bool, int, int]:
        checks = any(name.endswith(("_cohort", "_split_plan")) for name in node.outputs)
        return not checks, STUDIES.index(study_of(node.outputs[0])), STAGES.index(node.namespace or "")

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
    (folder / CACHE).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / CACHE / "run.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another run is writing to {folder}. Wait for it to end, or set another output_dir.") from None
    try:
        yield
    finally:
        lock.release()
