"""Lists in sentences."""

from collections.abc import Iterable


def listed(words: Iterable[object], between: str = ", ") -> str:
    """Such as "a, b and c"."""
    *first, last = map(str, words)
    return f"{between.join(first)} and {last}" if first else last
