"""A report's contents, apart from its format. All text is plain: each writer escapes it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

SIMULATED = "Simulated data. No result in this report describes real patients, and none may guide their care."


@dataclass(frozen=True, eq=False)
class Table:
    """Cells of text, as `tables.tabulate` makes them. A line break in a cell comes before an interval."""

    cells: pd.DataFrame
    caption: str = ""
    numeric: tuple[bool, ...] = ()  # by column
    number: str = ""

    def aligned(self) -> list[bool]:
        return list(self.numeric or [False] * self.cells.shape[1])


@dataclass(frozen=True, eq=False)
class Picture:
    svg: bytes
    png: bytes
    caption: str
    number: str = ""


@dataclass(frozen=True)
class Points:
    """A list of statements, each led by a few bold words."""

    items: Sequence[tuple[str, str]]


Block = str | Table | Picture | Points


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    subtitle: str = ""
    simulated: bool = False

    def numbered(self) -> Iterator[Section]:
        """The sections, with a number on each table and figure that has a caption."""
        seen: Counter[str] = Counter()

        def number(block: Block) -> Block:
            if not isinstance(block, Table | Picture) or not block.caption:
                return block
            kind = "Table" if isinstance(block, Table) else "Figure"
            seen[kind] += 1
            return replace(block, number=f"{kind} {seen[kind]}.")

        for section in self.sections:
            yield Section(section.title, [number(block) for block in section.blocks])
