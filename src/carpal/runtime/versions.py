"""Which code is running."""

import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version


@cache
def installed_versions() -> dict[str, str]:
    """The version of carpal, and of each library that it asks for on this platform."""
    names = [re.split(r"[^\w.-]", line)[0] for line in requires("carpal") or () if "extra ==" not in line]
    versions = {}
    for name in ("carpal", *names):
        with suppress(PackageNotFoundError):  # meant for another platform
            versions[name] = version(name)
    return versions
