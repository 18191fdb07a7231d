"""Finished nodes, one folder per content key. A folder appears whole or not at all."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from carpal.project.datasets import Stored

_SIZES = "sizes.json"


@dataclass(frozen=True)
class Slot:
    """One dataset's place in the cache. Its files are numbered, so a search for a public name finds one file."""

    dataset: Stored
    path: Path

    def read(self) -> Any:
        return self.dataset.read(self.path) if self.path.exists() else None

    def files(self) -> dict[Path, Path]:
        """Each public path, with the cached file that belongs there."""
        pairs = {public: self.path.with_suffix(public.suffix) for public in self.dataset.public_files}
        return pairs if self.path.exists() else {}


def holds(folder: Path) -> bool:
    """Whether a node's folder is there, and nobody has since deleted or cut a part of it."""
    try:
        return all((folder / name).stat().st_size == size for name, size in json.loads((folder / _SIZES).read_bytes()))
    except (OSError, ValueError):
        return False


def store(values: dict[str, Any], slots: dict[str, Slot], simulated: bool) -> None:
    """Write one node's outputs. None leaves no file."""
    (folder,) = {slot.path.parent for slot in slots.values()}
    with TemporaryDirectory(".partial", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for name, slot in slots.items():
            if values[name] is not None:
                slot.dataset.write(values[name], draft / slot.path.name, simulated)
        sizes = [(path.name, path.stat().st_size) for path in draft.iterdir()]
        (draft / _SIZES).write_text(json.dumps(sizes), encoding="utf-8")
        for path in draft.iterdir():
            with path.open("rb+") as written:
                os.fsync(written.fileno())
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)


def sweep(folder: Path) -> None:
    """Remove what killed runs left half written. Only the holder of the lock may."""
    for path in folder.glob("*.partial"):
        shutil.rmtree(path, ignore_errors=True)
