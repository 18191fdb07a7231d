from kedro.pipeline import Node, Pipeline

from carpal.diagnosis import wording
from carpal.diagnosis.fitting import validate_baselines
from carpal.diagnosis.variants import MODEL
from carpal.pipelines.diagnosis_dnn import nodes
from carpal.pipelines.evaluation import evaluation_nodes
from carpal.pipelines.explainability.shap_nodes import shap_nodes
from carpal.validation.predictions import join_predictions

COHORT, DICTIONARY, PLAN, FINAL, PREDICTIONS, METRICS, PERFORMANCE = (
    f"diagnosis_{name}"
    for name in ("cohort", "dictionary", "split_plan", "model", "predictions", "metrics", "performance_table")
)
SPLITS, PREPARATION, NETWORK, COMPARISON = (
    f"params:diagnosis.{section}" for section in ("splits", "preparation", "network", "comparison")
)
SEED = "params:seed"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [*_fits(), *evaluation_nodes("diagnosis", MODEL), *_comparisons(), *shap_nodes("diagnosis", FINAL), *_bundle()]
    )


def _fits() -> list[Node]:
    networks, baselines = "diagnosis_network_predictions", "diagnosis_baseline_predictions"
    return [
        Node(
            nodes.train_networks,
            [COHORT, PLAN, PREPARATION, NETWORK, COMPARISON, SEED],
            [FINAL, networks, "diagnosis_learning_table", "diagnosis_stopping_table"],
            name="train_networks",
        ),
        Node(validate_baselines, [COHORT, PLAN, PREPARATION, COMPARISON], baselines, name="fit_regression_and_rules"),
        Node(join_predictions, [networks, baselines], PREDICTIONS, name="join_diagnosis_predictions"),
        Node(
            nodes.draw_learning,
            "diagnosis_learning_table",
            ["diagnosis_learning_figure", "diagnosis_learning_without_history_figure"],
            name="draw_network_learning",
        ),
    ]


def _comparisons() -> list[Node]:
    gains = "diagnosis_gains_table"
    return [
        Node(
            nodes.compare_optimisers,
            [DICTIONARY, PERFORMANCE, NETWORK, COMPARISON],
            "diagnosis_optimisers_table",
            name="compare_optimisers",
        ),
        Node(nodes.measure_gains, [PREDICTIONS, "params:report.intervals", SEED], gains, name="measure_network_gains"),
        Node(wording.inputs_verdict, [METRICS, gains], "diagnosis_inputs_verdict", name="judge_diagnosis_inputs"),
        Node(
            wording.methods,
            [COHORT, PERFORMANCE, SPLITS, PREPARATION, NETWORK, COMPARISON],
            "diagnosis_methods",
            name="write_diagnosis_methods",
        ),
    ]


def _bundle() -> list[Node]:
    background = "diagnosis_background"
    return [
        Node(nodes.summarise_background, COHORT, background, name="summarise_diagnosis_background"),
        Node(
            nodes.package,
            [COHORT, FINAL, METRICS, background, SPLITS, PREPARATION, NETWORK, SEED],
            "diagnosis_bundle",
            name="package_network",
        ),
    ]
