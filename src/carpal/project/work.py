"""Computing nodes into the cache. Figures and documents go to the workers, and are made while later nodes run here."""

from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline import Node
from pluggy import PluginManager

from carpal.errors import UserError
from carpal.project import cache, study_of
from carpal.project.cache import Slot
from carpal.project.datasets import Figure, File
from carpal.project.keys import named_files
from carpal.project.parameters import PREFIX
from carpal.project.terminal import showing_progress
from carpal.project.workers import Workers
from carpal.runtime import scratch


@dataclass(frozen=True)
class Step:
    """A node with all that it needs to run in any process."""

    node: Node
    inputs: dict[str, Any]  # slots, and parameters' values
    outputs: dict[str, Slot]
    simulated: bool

    def read(self) -> dict[str, Any]:
        # Always from the cache, so that a resumed run sees exactly what an undisturbed one does.
        return {name: value.read() if isinstance(value, Slot) else value for name, value in self.inputs.items()}

    def attempt(self) -> bool:
        """For a worker. If it raised, joblib would stop every other task, and their errors would hide this one."""
        try:
            cache.store(self.node.run(self.read()), self.outputs, self.simulated)
        except Exception:
            return False
        return True


@dataclass(frozen=True)
class Work:
    catalog: CatalogProtocol
    slots: dict[str, Slot]
    simulated: set[str]
    files: dict[str, str | None]
    hooks: PluginManager
    run_id: str

    def do(self, nodes: list[Node]) -> None:
        with ExitStack() as stack:
            begin = stack.enter_context(showing_progress(len(nodes)))
            workers = stack.enter_context(Workers(self.catalog.load(f"{PREFIX}jobs")).opened())
            if (cluster := self.catalog.load(f"{PREFIX}cluster")).enabled:
                from carpal.project.cluster import on_cluster

                stack.enter_context(on_cluster(cluster))
            drawing: dict[Future, Step] = {}
            for node in nodes:
                begin(node)
                for future, earlier in list(drawing.items()):
                    if future.done() or earlier.outputs.keys() & node.inputs:
                        self._collect(future, drawing.pop(future))
                step = self._step(node)
                if workers.jobs > 1 and all(isinstance(slot.dataset, Figure | File) for slot in step.outputs.values()):
                    drawing[workers.background(step.attempt)] = step
                else:
                    self._run_here(step)
            for future, step in drawing.items():
                self._collect(future, step)

    def _step(self, node: Node) -> Step:
        inputs = {name: self.slots.get(name) or self.catalog.load(name) for name in node.inputs}
        outputs = {name: self.slots[name] for name in node.outputs}
        return Step(node, inputs, outputs, simulated=study_of(node.outputs[0]) in self.simulated)

    def _collect(self, future: Future, step: Step) -> None:
        if future.result() != [True]:
            self._run_here(step)  # so that its error is raised here

    def _run_here(self, step: Step) -> None:
        node, inputs = step.node, step.read()
        about = {"node": node, "catalog": self.catalog, "inputs": inputs, "is_async": False, "run_id": self.run_id}
        self.hooks.hook.before_node_run(**about)
        with scratch.kept_in(step.outputs[node.outputs[0]].path.parent.with_suffix(".scratch")):
            outputs = node.run(inputs)
        if self.files.keys() & inputs.keys() and named_files(self.catalog) != self.files:
            raise UserError("A data file or dictionary changed while it was being read. Save it, then run again.")
        self.hooks.hook.after_node_run(**about, outputs=outputs)
        cache.store(outputs, step.outputs, step.simulated)
