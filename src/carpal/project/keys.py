"""Content keys: two nodes with the same key give the same outputs."""

from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from pydantic_core import to_json

from carpal.project import PACKAGE
from carpal.project.parameters import FILE_KEYS, PREFIX
from carpal.runtime.versions import installed_versions


@cache
def code_key() -> str:
    """Changes with the version of carpal or of a library, and with any edit to the package."""
    files = sorted(path for path in PACKAGE.rglob("*.*") if path.is_file() and path.suffix != ".pyc")
    return _digest([installed_versions(), [(path.relative_to(PACKAGE), file_key(path)) for path in files]])


def file_key(path: Path) -> str | None:
    """None for a file that cannot be read: whoever needs it will say why."""
    try:
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


def named_files(catalog: CatalogProtocol) -> dict[str, str | None]:
    """The key of each of the user's files, by the parameter that names it."""
    paths = {PREFIX + key: catalog.load(PREFIX + key) for key in FILE_KEYS}
    return {parameter: file_key(Path(path)) for parameter, path in paths.items() if path}


def dataset_keys(graph: Pipeline, catalog: CatalogProtocol, files: dict[str, str | None]) -> dict[str, str]:
    """For each output, its node's key: from the code, the node's parameters, the files they name, and its inputs."""
    keys: dict[str, str] = {}
    for node in graph.nodes:
        parts: list[Any] = [code_key(), node.name]
        for name in node.inputs:
            if name.startswith(f"{PREFIX}cluster"):  # where work is done does not change its result
                continue
            if name.startswith(PREFIX):
                parts += [catalog.load(name), [key for at, key in files.items() if f"{at}.".startswith(f"{name}.")]]
            else:
                parts.append(keys[name])
        keys |= dict.fromkeys(node.outputs, _digest(parts))
    return keys


def _digest(parts: list[Any]) -> str:
    return sha256(to_json(parts)).hexdigest()[:24]
