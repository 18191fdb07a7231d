"""Opening a bundle that may have come from anywhere."""

from importlib import import_module
from pathlib import Path

from carpal.bundle.bundle import Bundle
from carpal.fitted.archive import blaming, read_archive

MAX_UNPACKED = 2**30


def load_model(path: str | Path) -> Bundle:
    """Open a `.carpal` file. A damaged one, or one of a newer format, raises a `UserError` that says so."""
    for module in ("fitted.linear", "severity.model", "diagnosis.model", "explain.background"):
        try:
            import_module(f"carpal.{module}")
        except ModuleNotFoundError:
            continue
    path = Path(path)
    bundle = read_archive(path, MAX_UNPACKED)
    with blaming(path):
        if not isinstance(bundle, Bundle):
            raise ValueError("it holds a step of a run, and no final model")
    return bundle
