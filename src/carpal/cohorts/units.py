"""Units as headers spell them, and conversion between those of one dimension."""

import re
import unicodedata
from functools import lru_cache

# For each dimension, each unit's size and its other spellings. "m" is a metre or a month, as the input has it.
DIMENSIONS: dict[str, dict[str, tuple[float, str]]] = {
    "length": {
        "mm": (1, "millimetre millimetres millimeter millimeters"),
        "cm": (10, "centimetre centimetres centimeter centimeters"),
        "m": (1000, "metre metres meter meters"),
        "in": (25.4, "inch inches"),
    },
    "area": {"mm²": (1, "sqmm mmsq"), "cm²": (100, "sqcm cmsq")},
    "mass": {"kg": (1, "kgs kilogram kilograms"), "g": (0.001, "gram grams"), "lb": (0.45359237, "lbs pounds")},
    "time": {
        "days": (1, "d day"),
        "weeks": (7, "w wk wks week"),
        "months": (365.25 / 12, "m mo mos mon mth mths month"),
        "years": (365.25, "y yr yrs year"),
    },
    "latency": {"ms": (1, "msec millisecond milliseconds"), "s": (1000, "sec second seconds")},
    "velocity": {"m/s": (1, "mps msec"), "cm/s": (0.01, "cmsec")},
    "amplitude": {"µV": (1, "uv microv microvolt microvolts"), "mV": (1000, "millivolt millivolts")},
    "body mass index": {"kg/m²": (1, "kgsqm")},
}


@lru_cache(maxsize=4096)
def _plain(unit: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", unit).casefold())


_SPELLINGS = [
    {spelling: (unit, size) for unit, (size, others) in units.items() for spelling in (_plain(unit), *others.split())}
    for units in DIMENSIONS.values()
]


def is_unit(text: str) -> bool:
    return any(_plain(text) in spellings for spellings in _SPELLINGS)


def _dimension(unit: str) -> dict[str, tuple[str, float]]:
    for units, spellings in zip(DIMENSIONS.values(), _SPELLINGS, strict=True):
        if unit in units:  # before the looser match, which cannot tell m/s from ms
            return spellings
    return next((spellings for spellings in _SPELLINGS if _plain(unit) in spellings), {})


def standard(unit: str, like: str) -> str:
    """The usual spelling of `unit` in the dimension of `like`, or "" if it has none there."""
    return _dimension(like).get(_plain(unit), ("", 0))[0]


def factor(given: str, wanted: str) -> float | None:
    """What turns values in `given` into `wanted`, if anything does."""
    if _plain(given) == _plain(wanted):
        return 1.0
    spellings = _dimension(wanted)
    return spellings[_plain(given)][1] / spellings[_plain(wanted)][1] if _plain(given) in spellings else None


def alternatives(unit: str) -> dict[str, float]:
    """The dimension's other units, each with its factor into `unit`."""
    spellings = _dimension(unit)
    sizes = {name: size / spellings[_plain(unit)][1] for name, size in spellings.values()}
    return {name: size for name, size in sizes.items() if size != 1}
