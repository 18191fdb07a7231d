from typing import Any

from kedro.pipeline import Node, Pipeline

from carpal.pipelines import fixing
from carpal.pipelines.reporting import nodes
from carpal.project import STUDIES
from carpal.reporting import methods, verdicts
from carpal.reporting.figures import usefulness
from carpal.reporting.figures.flow import flow_figure
from carpal.reporting.outline import items_of
from carpal.reporting.study import results_needed
from carpal.validation.sample_size import sample_size

SEED, INTERVALS, SUBGROUPS = "params:seed", "params:report.intervals", "params:report.subgroups"
MODELS = {"severity": "stack", "diagnosis": "dnn"}


def create_pipeline() -> Pipeline:
    checks = [node for study in MODELS for node in _usefulness(study)]
    return Pipeline([*checks, *_instability(), *(node for study in STUDIES for node in _report(study))])


def _usefulness(study: str) -> list[Node]:
    cohort, predictions, decisions = f"{study}_cohort", f"{study}_predictions", f"{study}_decision_table"
    return [
        Node(
            verdicts.calibration_verdict,
            f"{study}_calibration_table",
            f"{study}_calibration_verdict",
            name=f"judge_{study}_calibration",
        ),
        Node(
            fixing(nodes.weigh_decisions, model=MODELS[study]),
            [cohort, f"{study}_split_plan", predictions, "params:report.comparator", INTERVALS, SEED],
            [decisions, f"{study}_thresholds_table"],
            name=f"weigh_{study}_decisions",
        ),
        Node(verdicts.decision_verdict, decisions, f"{study}_decision_verdict", name=f"judge_{study}_decisions"),
        Node(
            fixing(nodes.score_subgroups, model=MODELS[study]),
            [cohort, predictions, f"params:{study}.file", SUBGROUPS, INTERVALS, SEED],
            f"{study}_subgroup_table",
            name=f"score_{study}_subgroups",
        ),
        *(
            Node(draw, f"{study}_{name}_{source}", f"{study}_{name}_figure", name=f"draw_{study}_{name}")
            for draw, name, source in (
                (usefulness.decision_figure, "decision", "table"),
                (usefulness.subgroup_figure, "subgroup", "table"),
                (usefulness.instability_figure, "instability", "points"),
            )
        ),
    ]


def _instability() -> list[Node]:
    models: dict[str, tuple[Any, ...]] = {
        "severity": (
            nodes.refit_stack,
            "severity_stacks",
            "severity_final_settings",
            "params:severity.sampler",
        ),
        "diagnosis": (
            nodes.refit_network,
            "diagnosis_model",
            "params:diagnosis.preparation",
            "params:diagnosis.network",
        ),
    }
    return [
        Node(
            refit,
            [f"{study}_cohort", *model, "params:report.instability", SEED],
            [f"{study}_instability_table", f"{study}_instability_points"],
            name=f"refit_{study}_on_resamples",
        )
        for study, (refit, *model) in models.items()
    ]


def _report(study: str) -> list[Node]:
    cohort, size = f"{study}_cohort", f"{study}_sample_size"
    tables = [item.name for item in items_of(study) if item.name.endswith("_table")]
    about = {"cohort": cohort, "model_methods": f"{study}_methods", "parameters": f"params:{study}"}
    about |= {"report": "params:report", "seed": SEED}
    return [
        Node(sample_size, cohort, [f"{size}_table", f"{size}_verdict"], name=f"judge_{size}"),
        Node(
            flow_figure,
            [f"{study}_flow_table", f"{study}_dictionary"],
            f"{study}_flow_figure",
            name=f"draw_{study}_flow",
        ),
        Node(
            methods.splits_table, [cohort, f"{study}_split_plan"], f"{study}_splits_table", name=f"count_{study}_splits"
        ),
        Node(
            nodes.write_report,
            about | {name: name for name in results_needed(study)},
            [f"{study}_report_html", f"{study}_report_docx"],
            name=f"write_{study}_report",
        ),
        Node(
            nodes.write_workbook,
            {"cohort": cohort} | {name: name for name in tables},
            f"{study}_report_workbook",
            name=f"write_{study}_workbook",
        ),
    ]
