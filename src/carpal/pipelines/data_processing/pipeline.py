from collections.abc import Callable
from typing import Any, get_args

from kedro.pipeline import Node, Pipeline

from carpal.cohorts.dictionary import Study
from carpal.pipelines import fixing
from carpal.pipelines.data_processing import nodes
from carpal.reporting.figures import cohort as figures
from carpal.validation.splits import plan_splits

SEED = "params:seed"


def create_pipeline() -> Pipeline:
    return Pipeline([node for study in get_args(Study) for node in _of_every_study(study)] + _of_severity())


def _of_every_study(study: Study) -> list[Node]:
    cohort = f"{study}_cohort"
    source = [f"params:{study}.{key}" for key in ("file", "dictionary", "sheet", "simulated_patients")]
    read = fixing(nodes.read_or_simulate, study=study)
    return [
        Node(read, [*source, SEED], [cohort, f"{study}_dictionary"], name=f"read_{study}_cohort"),
        Node(plan_splits, [cohort, f"params:{study}.splits", SEED], f"{study}_split_plan", name=f"plan_{study}_splits"),
        Node(
            nodes.list_queries,
            cohort,
            [f"{study}_queries", f"{study}_query_counts_table"],
            name=f"list_{study}_queries",
        ),
        Node(
            nodes.describe_cohort,
            cohort,
            [f"{study}_{name}_table" for name in ("flow", "characteristics", "outliers")],
            name=f"describe_{study}_cohort",
        ),
    ]


def _of_severity() -> list[Node]:
    drawings: dict[str, Callable[..., Any]] = {
        "correlations": figures.correlation_figure,
        "histograms": figures.histogram_figure,
        "spread": figures.spread_figure,
        "categories": figures.category_figure,
    }
    tables = {name: f"severity_{name}_table" for name in ("statistics", "associations", *drawings)}
    return [
        Node(nodes.describe_inputs, ["severity_cohort", SEED], tables, name="describe_inputs"),
        Node(nodes.describe_features, "severity_cohort", "severity_features_table", name="engineer_features"),
        Node(figures.feature_figure, "severity_features_table", "severity_features_figure", name="draw_features"),
        *(
            Node(draw, [tables[name], "severity_dictionary"], f"severity_{name}_figure", name=f"draw_input_{name}")
            for name, draw in drawings.items()
        ),
    ]
