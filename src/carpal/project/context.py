"""The context that runs, notebooks and kedro-viz share."""

from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.io import CatalogProtocol

from carpal.errors import UserError
from carpal.project.parameters import check_parameters


class CheckedContext(KedroContext):
    """Parameters are checked in full, and the catalog's paths start from `output_dir`."""

    @cached_property
    def params(self) -> dict[str, Any]:
        return check_parameters(self.config_loader["parameters"], pipelines["__default__"])

    @property
    def output_dir(self) -> Path:
        return self.project_path / self.params["output_dir"]

    def _get_catalog(self, *args: Any, **kwargs: Any) -> CatalogProtocol:
        if set("{}") & set(str(self.output_dir)):
            raise UserError(f"Kedro reads the braces in {self.output_dir} as a pattern. Choose another output_dir.")
        entries = self.config_loader["catalog"]
        for entry in entries.values():
            if "filepath" in entry:
                entry["filepath"] = (self.output_dir / entry["filepath"]).as_posix()
        self.config_loader["catalog"] = entries
        return super()._get_catalog(*args, **kwargs)
