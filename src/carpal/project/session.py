"""The session behind `kedro run`."""

from collections.abc import Iterable
from typing import Any, cast

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.pipeline import Pipeline

from carpal.errors import UserError, suggest
from carpal.project import STAGES
from carpal.project.context import CheckedContext
from carpal.project.runner import CachingRunner


class Session(KedroSession):
    """Always runs through `CachingRunner`, which the datasets rely on."""

    def load_context(self) -> CheckedContext:
        # Kedro asks for it again as the run starts, and checking the parameters once is enough.
        if not hasattr(self, "_context"):
            self._context = cast(CheckedContext, super().load_context())
        return self._context

    def run(self, pipeline_names: list[str] | None = None, **filters: Any) -> dict[str, Any]:  # type: ignore[override]
        """Run the named pipelines, or all. `filters` are Kedro's: `tags`, `node_names`, `to_outputs` and so on."""
        pipelines.set_requested(pipeline_names or None)
        for name in set(pipeline_names or ()) - set(pipelines):
            raise UserError(f"There is no pipeline '{name}'. {suggest(name, STAGES)}")
        _check_filters(sum((pipelines[name] for name in pipeline_names or ["__default__"]), Pipeline([])), **filters)
        runner = CachingRunner(pipelines["__default__"], self.load_context().output_dir)
        return super().run(pipeline_names=pipeline_names, runner=runner, **filters)


def _check_filters(pipeline: Pipeline, namespaces: Iterable[str] | None = None, **filters: Any) -> None:
    try:
        pipeline.filter(node_namespaces=namespaces, **filters)
    except ValueError as error:
        raise UserError(f"{error} `kedro registry describe` lists the nodes.") from None
