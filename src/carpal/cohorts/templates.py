"""Blank spreadsheets that the built-in dictionaries read as they are."""

import pandas as pd

from carpal.cohorts.declaration import declare
from carpal.cohorts.dictionary import Study
from carpal.cohorts.inputs import Input
from carpal.cohorts.sheets import workbook_bytes

INSTEAD = {
    "bmi": "Or add the columns Height (cm) and Weight (kg).",
    "mean": "Or add repeated readings: {name}1, {name}2 and so on.",
    "bctq_sum": "The sum of the items; or add the columns {name}1 to {name}{items}.",
    "cts6": "Worked out from the six findings if blank.",
    "stage": "Worked out from the baseline CSA if blank.",
    "absent": "Or write NR in place of the measurement.",
}


def blank_workbook(study: Study) -> bytes:
    """A sheet of headers with drop-down lists, and a sheet that explains them."""
    declared = declare({}, study, alone=False)
    leading = [Input(name="Patient", label="Any id, the same in all rows of one patient")]
    if declared.outcome:
        leading.append(declared.outcome.model_copy(update={"label": "The outcome; one row per hand"}))
    else:
        visits = ", ".join(f"{visit:g}" for visit in declared.visits)
        leading.append(Input(name="Visit", unit=declared.visit_unit, label=f"One row per visit: {visits}"))
    items = [*leading, *declared.measures.values(), *declared.inputs.values()]
    guide = pd.DataFrame(
        {
            "Column": item.header,
            "Meaning": item.label or item.name,
            "Values": ", ".join(item.levels) or str(item.possible or ""),
            "Remarks": f"{'Optional. ' * item.optional}{INSTEAD.get(item.derive, '')}".format(**dict(item)).strip(),
        }
        for item in items
    )
    sheets = {study.capitalize(): pd.DataFrame(columns=guide["Column"].tolist()), "Guide": guide}
    return workbook_bytes(sheets, choices={item.header: item.levels for item in items})
