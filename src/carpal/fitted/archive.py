"""Fitted steps in a zip of JSON and NumPy arrays. Reading one never runs code from it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from pydantic import BaseModel

from carpal.fitted.base import Fitted

CONTENT = "content.json"


def write_archive(content: Any, path: Path) -> None:
    """Store a step, or lists and dicts of steps. Equal content gives equal bytes."""
    arrays: list[np.ndarray] = []

    def plain(value: Any) -> Any:
        if isinstance(value, Fitted):
            return {"$step": value.tag, "fields": value.fields()}
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"$array": len(arrays) - 1}
        if isinstance(value, BaseModel):
            return value.model_dump(mode="json")
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"{type(value).__name__} cannot be archived")

    text = json.dumps(content, default=plain, indent=1)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_entry(CONTENT), "w") as stream:
            stream.write(text.encode())
        for index, array in enumerate(arrays):
            with archive.open(_entry(f"arrays/{index}.npy"), "w") as stream:
                np.save(stream, array, allow_pickle=False)


def read_archive(path: Path) -> Any:
    """What `write_archive` stored. The modules that define its steps must have been imported."""
    with ZipFile(path) as archive:

        def revive(value: dict[str, Any]) -> Any:
            if value.keys() == {"$array"}:
                with archive.open(f"arrays/{value['$array']}.npy") as stream:
                    return np.lib.format.read_array(stream, allow_pickle=False)
            if value.keys() == {"$step", "fields"}:
                return Fitted.by_tag[value["$step"]](**value["fields"])
            return value

        return json.loads(archive.read(CONTENT), object_hook=revive)


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)  # dated 1980, so that the clock does not reach the bytes
    entry.compress_type = ZIP_DEFLATED
    return entry
