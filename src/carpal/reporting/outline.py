"""What each study's report holds, as the files in `contents/` list it."""

from importlib.resources import files

import yaml

from carpal.reporting.tables import MOST_ROWS
from carpal.runtime.options import Options

# Results first, then what explains them, then the detail of the data.
_PIPELINES = (
    "evaluation",
    "reporting",
    "severity_stacking",
    "diagnosis_dnn",
    "csa_progression",
    "stats_comparison",
    "explainability",
    "data_processing",
    "augmentation",
)


class Item(Options):
    """A `_table`, `_figure` or `_verdict` of the catalog."""

    name: str
    caption: str = ""
    paper: str = ""  # its counterpart in the study's paper
    columns: tuple[str, ...] = ()  # those that the report shows; the workbook has them all
    readable: tuple[str, ...] = ()  # columns whose cells are our own names
    most_rows: int | None = MOST_ROWS
    workbook_only: bool = False


class Part(Options):
    section: str
    text: str = ""
    items: tuple[Item, ...] = ()


def outline(study: str) -> dict[str, list[Part]]:
    """The parts of each section. Pipelines that name the same section share it."""
    sections: dict[str, list[Part]] = {}
    for pipeline in _PIPELINES:
        path = files("carpal.reporting") / "contents" / f"{pipeline}.yml"
        listed = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        for part in map(Part.model_validate, listed.get(study, ())):
            sections.setdefault(part.section, []).append(part)
    return sections


def items_of(study: str) -> list[Item]:
    return [item for parts in outline(study).values() for part in parts for item in part.items]
