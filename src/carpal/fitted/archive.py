"""Fitted steps in a zip of JSON and NumPy arrays. Reading one never runs code from it."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from pydantic import BaseModel, ValidationError

from carpal.errors import UserError
from carpal.fitted.base import Fitted

FORMAT = 1
MANIFEST = "format.json"
CONTENT = "content.json"

MAX_UNPACKED = 4 * 2**30
MAX_JSON = 16 * 2**20  # parsed JSON takes many times its size in memory


class UnreadableArchive(UserError):
    """Missing, damaged, too large or of a newer format."""


def write_archive(content: Any, path: Path) -> None:
    """Store a step, or lists and dicts of steps. Equal content gives equal bytes."""
    arrays: list[np.ndarray] = []

    def plain(value: Any) -> Any:
        if isinstance(value, Fitted):
            return {"$step": value.tag, "fields": value.fields()}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            arrays.append(value)
            return {"$array": len(arrays) - 1}
        if isinstance(value, BaseModel):
            return value.model_dump(mode="json")
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"{getattr(value, 'dtype', type(value).__name__)} cannot be archived")

    text = json.dumps(content, default=plain, indent=1)
    with ZipFile(path, "w") as archive:
        _write(archive, MANIFEST, json.dumps({"format": FORMAT}).encode())
        _write(archive, CONTENT, text.encode())
        for index, array in enumerate(arrays):
            stream = BytesIO()
            np.lib.format.write_array(stream, array, version=(1, 0), allow_pickle=False)
            _write(archive, f"arrays/{index}.npy", stream.getvalue())


def read_archive(path: Path, max_unpacked: int = MAX_UNPACKED) -> Any:
    """What `write_archive` stored. The modules that define its steps must have been imported."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise UnreadableArchive(f"Cannot open {path}: {error.strerror}. Check the path.") from None
    with stream, blaming(path), ZipFile(stream) as archive:
        version = json.loads(_read(archive, MANIFEST, 2**12))["format"]
        if type(version) is not int or version < 1:
            raise ValueError("its format has no valid number")
        if version > FORMAT:
            raise UnreadableArchive(
                f"{path} has format {version}, and this version of carpal reads format {FORMAT}. Upgrade carpal."
            )
        if sum(entry.file_size for entry in archive.infolist()) > max_unpacked:
            raise UnreadableArchive(
                f"{path} unpacks to more than the limit of {max_unpacked // 2**20:,} MiB. "
                "Train a model with fewer or smaller trees."
            )
        taken: set[str] = set()

        def revive(value: dict[str, Any]) -> Any:
            if value.keys() == {"$array"}:
                name = f"arrays/{value['$array']}.npy"
                if name in taken:  # or a small file could unpack one entry without end
                    raise ValueError("an array is used twice")
                taken.add(name)
                return _array(_read(archive, name, max_unpacked))
            if value.keys() == {"$step", "fields"}:
                if value["$step"] not in Fitted.by_tag:
                    raise UnreadableArchive(
                        f"{path} holds a step, {value['$step']!r:.40}, that this version of carpal does not know. "
                        "Upgrade carpal, or get a fresh copy of the file."
                    )
                return Fitted.by_tag[value["$step"]](**value["fields"])
            return value

        return json.loads(_read(archive, CONTENT, MAX_JSON), object_hook=revive)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report any failure in the block as damage to `path`.

    Bytes from a stranger can make zlib, JSON, NumPy or a step's own arithmetic raise nearly anything.
    """
    try:
        yield
    except (UnreadableArchive, ImportError):
        raise
    except Exception as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, (error.title, *fault['loc'])))}: {fault['msg'].removeprefix('Value error, ')}"
        cause = "".join(filter(str.isprintable, cause[:160])) or type(error).__name__
        raise UnreadableArchive(
            f"{path} is damaged, or is not a carpal model ({cause}). Get a fresh copy, or train the model again."
        ) from error


def _write(archive: ZipFile, name: str, data: bytes) -> None:
    # A bare ZipInfo is dated 1980, so that the clock does not reach the bytes.
    archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, compresslevel=1)


def _read(archive: ZipFile, name: str, limit: int) -> bytes:
    if name not in archive.NameToInfo:
        raise ValueError(f"it has no {name}")
    entry = archive.getinfo(name)
    # Only these two methods stop unpacking at the size that is asked for.
    if entry.file_size > limit or entry.compress_type not in (ZIP_DEFLATED, ZIP_STORED):
        raise ValueError(f"{name} is too large, or packed in an unknown way")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)  # reaching the end checks the CRC


def _array(data: bytes) -> np.ndarray:
    """`np.load` would allocate whatever the header claims."""
    stream = BytesIO(data)
    if np.lib.format.read_magic(stream) != (1, 0):
        raise ValueError("an array has an unknown layout")
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf":
        raise ValueError("an array holds something other than numbers")
    if math.prod(shape) * dtype.itemsize != len(data) - stream.tell() or max(shape, default=0) > max(len(data), 2**20):
        raise ValueError("an array's size does not match its header")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
