"""Users' mistakes, kept apart from bugs."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Something the user can fix. The message names the cause and the fix, and is shown with no traceback."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence with the nearest known name, or with all of them when none is near."""
    options = {option.lower(): option for option in known}
    if nearest := get_close_matches(str(name).lower(), options, n=1):
        return f"Did you mean '{options[nearest[0]]}'?"
    return f"The choices are: {', '.join(options.values())}."
