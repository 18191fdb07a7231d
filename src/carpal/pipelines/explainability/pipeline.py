from collections.abc import Callable

from kedro.pipeline import Node, Pipeline, node

from carpal.explain.lime import typical_weights
from carpal.explain.projections import pca_summary
from carpal.explain.verdict import verdict
from carpal.pipelines.explainability import nodes
from carpal.pipelines.explainability.shap_nodes import shap_nodes
from carpal.reporting.figures import reasons, shap, spaces

SETTINGS = ["params:severity.explain", "params:seed"]
HELD_OUT = ["severity_cohort", "severity_split_plan", "severity_stacks", *SETTINGS]


def create_pipeline() -> Pipeline:
    return Pipeline([*_final_stack(), *_held_out(), *_figures()])


def _final_stack() -> list[Node]:
    """The stack in the bundle, so that these reasons are those of `carpal predict --explain`."""
    stack = "severity_final_stack"
    return [
        node(nodes.final_stack, "severity_stacks", stack, name="pick_final_stack"),
        *shap_nodes("severity", stack),
        node(typical_weights, ["severity_cohort", stack, *SETTINGS], "severity_lime_table", name="fit_lime"),
    ]


def _held_out() -> list[Node]:
    return [
        node(
            nodes.explain_meta_learner,
            [*HELD_OUT, "params:severity.shap"],
            ["severity_meta_shap_importance_table", "severity_meta_shap_points"],
            name="explain_meta_learner",
        ),
        node(
            nodes.shuffle_columns,
            HELD_OUT,
            ["severity_permutation_table", "severity_meta_permutation_table"],
            name="shuffle_columns",
        ),
        node(
            nodes.compare_shap_and_lime,
            [*HELD_OUT, "params:severity.shap"],
            ["severity_shap_lime_table", "severity_shap_lime_ranks_table"],
            name="compare_shap_and_lime",
        ),
        node(
            nodes.project_spaces,
            HELD_OUT,
            ["severity_pca_variance_table", "severity_space_map_points", "severity_meta_separation_table"],
            name="project_spaces",
        ),
        node(pca_summary, "severity_pca_variance_table", "severity_pca_summary_table", name="summarise_pca"),
        node(
            verdict,
            _named("shap_importance_table", "permutation_table", "shap_lime_table", "dictionary"),
            "severity_explanation_verdict",
            name="sum_up_explanations",
        ),
    ]


def _figures() -> list[Node]:
    def draw(name: str, function: Callable, *tables: str) -> Node:
        return node(function, _named(*tables), f"severity_{name}_figure", name=f"draw_{name}")

    return [
        draw("lime", reasons.lime_figure, "lime_table", "dictionary"),
        draw("meta_shap_importance", shap.importance_figure, "meta_shap_importance_table"),
        draw("meta_shap_summary", shap.summary_figure, "meta_shap_points"),
        draw("permutation", spaces.permutation_figure, "permutation_table", "dictionary"),
        draw("meta_permutation", spaces.permutation_figure, "meta_permutation_table"),
        draw("shap_lime", spaces.agreement_figure, "shap_lime_table", "shap_lime_ranks_table"),
        draw("pca_variance", spaces.variance_figure, "pca_variance_table"),
        draw("space_map", spaces.maps_figure, "space_map_points", "dictionary"),
    ]


def _named(*names: str) -> list[str]:
    return [f"severity_{name}" for name in names]
