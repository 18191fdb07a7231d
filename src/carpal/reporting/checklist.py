"""The TRIPOD+AI checklist: where a report answers each item, and what only its author can."""

from collections.abc import Sequence
from importlib.resources import files

import pandas as pd
import yaml

OPEN = "☐"


def checklist(sections: Sequence[str]) -> pd.DataFrame:
    """`sections` are the report's titles, in order."""
    rows = []
    for entry in yaml.safe_load((files("carpal.reporting") / "templates" / "tripod.yml").read_bytes()):
        found = [f"{place}. {title}" for place, title in enumerate(sections, 1) if title in entry.get("see", ())]
        if entry.get("external"):
            status = "For external validation only"
        elif not found:
            status = f"{OPEN} Open: for the author"
        else:
            status = f"{OPEN} Add {entry['add']}" if "add" in entry else "Reported"
        rows.append({"item": entry["item"], "topic": entry["topic"], "section": "; ".join(found), "status": status})
    return pd.DataFrame(rows)
