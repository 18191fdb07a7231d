"""Predictions as the API's JSON."""

import math

from pydantic import BaseModel, Field

from carpal.bundle.prediction import Predictions
from carpal.bundle.remarks import SIMULATED, absent_responses
from carpal.explain.attributions import spell


class Remark(BaseModel):
    field: str = Field(description="Empty if it is about the whole row.")
    message: str


class Reason(BaseModel):
    input: str
    label: str
    value: str
    shap: float
    error: float = Field(description="A standard error; 0 where the value is exact.")


class Reasons(BaseModel):
    """`base` and the SHAP values add up to the probability of `level`."""

    level: str
    base: float
    inputs: list[Reason]


class Visit(BaseModel):
    visit: float
    measured: float | None
    forecast: float | None
    low: float | None
    high: float | None


class Course(BaseModel):
    measure: str
    title: str
    coverage: float = Field(description="That the intervals aim for.")
    visits: list[Visit]


class Prediction(BaseModel):
    """A row with errors has nothing else."""

    errors: list[Remark] = []
    warnings: list[Remark] = []
    probabilities: dict[str, float] | None = None
    grade: str | None = None
    plausible_grades: list[str] | None = None
    management: str | None = None
    reasons: Reasons | None = None
    forecasts: list[Course] | None = None


class Reply(BaseModel):
    outcome: str
    levels: tuple[str, ...]
    confidence: int
    visit_unit: str
    predictions: list[Prediction]


def reply(found: Predictions, confidence: int) -> Reply:
    dictionary = found.bundle.dictionary
    predictions = [_prediction(found, case) for case in range(len(found.cases))]
    return Reply(
        outcome=dictionary.outcome,
        levels=dictionary.levels,
        confidence=confidence,
        visit_unit=dictionary.visit_unit,
        predictions=predictions,
    )


def _prediction(found: Predictions, case: int) -> Prediction:
    remarks = [Remark(field=one.input, message=one.message) for one in found.remarks.get(case, ())]
    if found.refused[case]:
        return Prediction(errors=remarks)
    answer = Prediction(warnings=remarks + [Remark(field="", message=SIMULATED)] * found.bundle.simulated)
    dictionary, levels = found.bundle.dictionary, found.bundle.dictionary.levels
    if found.probabilities is not None:
        answer.probabilities = dict(zip(levels, found.probabilities[case].tolist(), strict=True))
        if dictionary.study == "severity":
            answer.grade = levels[found.probabilities[case].argmax()]
            answer.management = found.management().get(answer.grade)
    if found.plausible is not None:
        answer.plausible_grades = [level for level, kept in zip(levels, found.plausible[case], strict=True) if kept]
    if reasons := found.reasons:
        row = found.cases.matrix[case]
        cells = zip(dictionary.inputs, row, absent_responses(row[None], dictionary)[0], strict=True)
        texts = ["absent" if absent else spell(item, value) for item, value, absent in cells]
        inputs = [
            Reason(input=item.name, label=item.label or item.name, value=text, shap=shap, error=error)
            for item, text, shap, error in zip(
                dictionary.inputs, texts, reasons.values[case], reasons.error[case], strict=True
            )
        ]
        answer.reasons = Reasons(level=levels[reasons.level[case]], base=reasons.base[case], inputs=inputs)
    if found.forecast and found.cases.course is not None:
        parts = (
            found.cases.course[case],
            found.forecast.value[case],
            found.forecast.low[case],
            found.forecast.high[case],
        )
        answer.forecasts = [
            Course(
                measure=measure.name,
                title=measure.title,
                coverage=found.bundle.forecaster.coverage,
                visits=[_visit(*cells) for cells in zip(dictionary.visits, *rows, strict=True)],
            )
            for measure, *rows in zip(dictionary.measures, *parts, strict=True)
        ]
    return answer


def _visit(*cells: float) -> Visit:
    known = (None if math.isnan(cell) else cell for cell in cells)
    return Visit(**dict(zip(Visit.model_fields, known, strict=True)))
