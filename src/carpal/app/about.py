"""What the page says of its model: what it is for, and how well it did."""

from pydantic import BaseModel

from carpal.app.form import Field, Form
from carpal.bundle import Bundle
from carpal.reporting.names import readable
from carpal.reporting.verdicts import with_interval
from carpal.validation.conformal import DEFAULT_CONFIDENCE

_CTS = {
    "severity": (
        "Carpal tunnel severity",
        "This model grades confirmed carpal tunnel syndrome, and cannot say that a hand has none. "
        "It is for research, and does not replace nerve conduction studies.",
    ),
    "diagnosis": (
        "Carpal tunnel diagnosis",
        "The probability holds for patients selected as the training cohort was, where {share:.0%} had the "
        "condition. It is for research, and does not replace nerve conduction studies.",
    ),
    "progression": (
        "Recovery after injection",
        "This model forecasts the course of confirmed carpal tunnel syndrome treated as in its training cohort, and "
        "cannot compare treatments. It is for research, and does not replace nerve conduction studies.",
    ),
}
_OTHER = (
    "This model applies only to patients like those it was trained on. "
    "It is for research, and does not replace a clinical assessment."
)
_SCORES = {"accuracy": ".1%", "roc_auc": ".3f", "recall": ".1%", "specificity": ".1%", "log_loss": ".3f"}


class About(BaseModel):
    study: str
    title: str
    scope: str
    simulated: bool
    fingerprint: str
    fields: list[Field]
    levels: tuple[str, ...]
    validation: str
    performance: list[list[str]]  # a header, then rows
    coverage: str


def describe(bundle: Bundle, form: Form) -> About:
    dictionary, mix = bundle.dictionary, bundle.case_mix
    title, scope = _CTS[dictionary.study]
    if dictionary.built_in:
        scope = scope.format(share=sum(mix.outcome_counts[-1:]) / max(mix.rows, 1))
    else:
        predicted = dictionary.outcome or ", ".join(item.name for item in dictionary.measures)
        title, scope = f"Predicting {predicted}", _OTHER
    validation = f"Trained on {mix.rows:,} {'simulated ' * bundle.simulated}rows of {mix.patients:,} patients"
    if bundle.recalibrations:
        validation += ", then recalibrated at another site, where the scores were cross-validated by patient."
    else:
        validation += ", and cross-validated by patient at that one site."
    return About(
        study=dictionary.study,
        title=title,
        scope=scope,
        simulated=bundle.simulated,
        fingerprint=f"{bundle.provenance.get('fingerprint', '')}{', recalibrated' * bool(bundle.recalibrations)}",
        fields=form.fields,
        levels=dictionary.levels,
        validation=f"{validation} Brackets hold 95% intervals.",
        performance=_forecast_errors(bundle) if dictionary.measures else _scores(bundle),
        coverage=_coverage(bundle),
    )


def _scores(bundle: Bundle) -> list[list[str]]:
    titles = {bundle.model_name: "This model", "regression": "Plain regression"}
    models = {title: bundle.figures[name] for name, title in titles.items() if name in bundle.figures}
    rows = [
        [
            {"recall": "Sensitivity"}.get(metric, readable(metric)),
            *(with_interval(own[metric], form) for own in models.values()),
        ]
        for metric, form in _SCORES.items()
        if models and all(metric in own for own in models.values())
    ]
    return [["Score", *models], *rows]


def _forecast_errors(bundle: Bundle) -> list[list[str]]:
    rows = [["From baseline alone", "Mean absolute error", "Intervals that held"]]
    unit = bundle.dictionary.visit_unit.removesuffix("s") or "visit"
    for measure in bundle.dictionary.measures:
        for visit in bundle.dictionary.visits:
            own = bundle.figures.get(f"{bundle.model_name}/{measure.name}/{visit:g}/baseline", {})
            if {"mae", "coverage"} <= own.keys():
                scores = with_interval(own["mae"], "#.3g"), with_interval(own["coverage"], ".0%")
                rows.append([f"{measure.name}, {unit} {visit:g}", *scores])
    return rows


def _coverage(bundle: Bundle) -> str:
    if not (conformal := bundle.conformal):
        return ""
    row = conformal.position(DEFAULT_CONFIDENCE)
    shares = zip(bundle.dictionary.levels, conformal.coverage_by_grade[row], strict=True)
    # A grade that the site lacked has a coverage of NaN.
    by_grade = ", ".join(f"{level} {share:.0%}" for level, share in shares if share >= 0)
    return (
        f"The plausible grades held the true one in {conformal.coverage[row]:.0%} of unseen rows ({by_grade}), "
        f"with {conformal.mean_size[row]:.1f} grades in a set on average."
    )
