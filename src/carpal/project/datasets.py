"""The catalog's types. A run writes each value into the cache, and publishes copies of its files at the end."""

import json
from base64 import b64encode
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from kedro.io import AbstractDataset, DatasetError
from kedro_datasets._typing import ImagePreview, JSONPreview, TablePreview
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import as_values
from carpal.cohorts.sheets import csv_text
from carpal.fitted.archive import read_archive, write_archive
from carpal.fitted.base import Fitted

SIMULATED = "simulated"


class Stored(AbstractDataset):
    """A value in a file, perhaps with companions under other suffixes. kedro-viz shows only those with `preview`."""

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self.filepath = Path(filepath)
        self.metadata = metadata

    @property
    def public_files(self) -> list[Path]:
        return [self.filepath]

    def write(self, value: Any, path: Path, simulated: bool) -> None:
        raise NotImplementedError

    def read(self, path: Path) -> Any:
        """What `write` was given."""
        raise NotImplementedError

    def load(self) -> Any:
        return self.read(self.filepath)

    def save(self, data: Any) -> None:
        raise DatasetError(
            "Only a finished run publishes results, so that they never mix. "
            "Use `kedro run`, or carpal.project.session.Session from Python."
        )

    def _exists(self) -> bool:
        return self.filepath.exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.filepath)}


class Rows(Stored):
    """A DataFrame with rows about patients, as Parquet."""

    def write(self, value: pd.DataFrame, path: Path, simulated: bool) -> None:
        value = value.copy(deep=False)
        value.attrs = {SIMULATED: simulated}
        value.to_parquet(path)

    def read(self, path: Path) -> pd.DataFrame:
        rows = pd.read_parquet(path, use_threads=False)
        rows.attrs = {}  # pandas would copy them in every operation
        return rows


class Table(Stored):
    """An aggregate DataFrame, published as CSV. Later nodes read a companion that keeps its types."""

    def write(self, value: pd.DataFrame, path: Path, simulated: bool) -> None:
        columns = [(name, str(column.dtype), column.tolist()) for name, column in value.items()]
        path.with_suffix(".json").write_text(json.dumps(columns, default=_plain), encoding="utf-8")
        shown = value.assign(data=SIMULATED) if simulated else value
        path.write_text(csv_text(shown), encoding="utf-8")

    def read(self, path: Path) -> pd.DataFrame:
        columns = json.loads(path.with_suffix(".json").read_bytes())
        return pd.DataFrame({name: pd.Series(cells, dtype=dtype) for name, dtype, cells in columns})

    def load(self) -> pd.DataFrame:
        try:  # "None" may be a grade
            return pd.read_csv(self.filepath, keep_default_na=False, na_values=[""])
        except pd.errors.EmptyDataError:
            return pd.DataFrame()

    def preview(self, nrows: int = 50) -> TablePreview:
        return json.loads(self.load().head(nrows).to_json(orient="split", double_precision=4))


class Json(Stored):
    """Aggregate values in dicts and lists."""

    def write(self, value: Any, path: Path, simulated: bool) -> None:
        path.write_text(json.dumps(value, indent=2, default=_plain, allow_nan=False) + "\n", encoding="utf-8")

    def read(self, path: Path) -> Any:
        return json.loads(path.read_bytes())

    def preview(self) -> JSONPreview:
        return JSONPreview(self.filepath.read_text(encoding="utf-8"))


class DictionaryDataset(Json):
    def read(self, path: Path) -> Dictionary:
        return Dictionary.model_validate(super().read(path))


class Text(Stored):
    """Plain sentences."""

    _LABEL = "Simulated data.\n"

    def write(self, value: str, path: Path, simulated: bool) -> None:
        path.write_text(f"{self._LABEL if simulated else ''}{value}\n", encoding="utf-8")

    def read(self, path: Path) -> str:
        return path.read_text(encoding="utf-8").removeprefix(self._LABEL).removesuffix("\n")

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps({"text": self.filepath.read_text(encoding="utf-8").strip()}))


class Verdict(Text):
    """Sentences that the terminal shows."""


class Figure(Stored):
    """Takes a matplotlib figure, and gives `{"svg": bytes, "png": bytes}`, or None where the figure does not apply."""

    @property
    def public_files(self) -> list[Path]:
        return [self.filepath, self.filepath.with_suffix(".png")]

    def write(self, value: Any, path: Path, simulated: bool) -> None:
        from carpal.reporting import style

        if simulated:
            style.stamp_simulated(value)
        path.write_bytes(style.render(value, "svg"))
        path.with_suffix(".png").write_bytes(style.render(value, "png"))

    def read(self, path: Path) -> dict[str, bytes] | None:
        return {kind: path.with_suffix(f".{kind}").read_bytes() for kind in ("svg", "png")} if path.exists() else None

    def preview(self) -> ImagePreview:
        return ImagePreview(b64encode(self.filepath.with_suffix(".png").read_bytes()).decode())


class Model(Stored):
    """A fitted step, or lists and dicts of them. Its preview gives the structure, and no array's values."""

    def write(self, value: Any, path: Path, simulated: bool) -> None:
        write_archive(value, path)

    def read(self, path: Path) -> Any:
        return read_archive(path)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps({"model": _outline(self.load())}, default=_plain))


class CohortDataset(Stored):
    def write(self, value: Cohort, path: Path, simulated: bool) -> None:
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        write_archive(parts | {"values": value.matrix}, path)

    def read(self, path: Path) -> Cohort:
        parts = read_archive(path)
        dictionary = Dictionary.model_validate(parts["dictionary"])
        frame = as_values(parts["values"], dictionary.inputs)
        return Cohort(**parts | {"dictionary": dictionary, "values": frame, "assumptions": tuple(parts["assumptions"])})


class BundleDataset(Stored):
    def write(self, value: Any, path: Path, simulated: bool) -> None:
        value.save(path)

    def read(self, path: Path) -> Any:
        from carpal.bundle import load_model

        return load_model(path)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load().summary(), default=_plain))


class File(Stored):
    """Bytes: a finished document."""

    def write(self, value: bytes, path: Path, simulated: bool) -> None:
        path.write_bytes(value)

    def read(self, path: Path) -> bytes:
        return path.read_bytes()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return None if value is pd.NA else to_jsonable_python(value)


def _outline(value: Any) -> Any:
    if isinstance(value, Fitted):
        return {"step": value.tag} | _outline(value.fields())
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, np.ndarray):
        return f"{' × '.join(map(str, value.shape))} values"
    if isinstance(value, dict):
        return {name: _outline(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_outline(part) for part in value]
    return value
