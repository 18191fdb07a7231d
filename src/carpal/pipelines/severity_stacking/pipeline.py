from typing import get_args

from kedro.pipeline import Node, Pipeline

from carpal.pipelines import fixing
from carpal.pipelines.evaluation import evaluation_nodes
from carpal.pipelines.severity_stacking import nodes
from carpal.reporting.figures.learning import learning_curves
from carpal.severity.settings import STACK, MemberName

COHORT, PLAN, FEATURES = "severity_cohort", "severity_split_plan", "severity_features"
TRAININGS, TUNED, SETTINGS = "severity_training_sets", "severity_member_settings", "severity_final_settings"
MEMBERS, SELECTED, STACKS = "severity_members", "severity_selected_meta_features", "severity_stacks"
PREDICTIONS, INNER = "severity_predictions", "severity_inner_predictions"
SAMPLER, SEED, STORAGE = "params:severity.sampler", "params:seed", "params:cluster.storage"


def create_pipeline() -> Pipeline:
    return Pipeline([*_first_level(), *_second_level(), *evaluation_nodes("severity", STACK), *_results()])


def _first_level() -> list[Node]:
    fits = {learner: f"severity_{learner}_fits" for learner in get_args(MemberName)}
    return [
        Node(
            nodes.prepare_training_sets,
            [COHORT, PLAN, "severity_synthetic_rows", SAMPLER, SEED],
            [FEATURES, TRAININGS],
            name="prepare_training_sets",
        ),
        Node(nodes.tune_members, [TRAININGS, "params:severity.stack", STORAGE], TUNED, name="tune_members"),
        *(
            Node(
                fixing(nodes.cross_fit_learner, learner=learner),
                [TRAININGS, TUNED],
                output,
                name=f"cross_fit_{learner}",
            )
            for learner, output in fits.items()
        ),
        Node(
            nodes.calibrate_members, {"trainings": TRAININGS, "stored": TUNED} | fits, MEMBERS, name="calibrate_members"
        ),
    ]


def _second_level() -> list[Node]:
    assembled = "severity_meta_features"
    return [
        Node(nodes.assemble_meta_features, [MEMBERS, TRAININGS, TUNED], assembled, name="assemble_meta_features"),
        Node(nodes.select_meta_features, [assembled, TRAININGS, TUNED], SELECTED, name="select_meta_features"),
        Node(nodes.tune_meta_learner, [SELECTED, TRAININGS, TUNED, STORAGE], SETTINGS, name="tune_meta_learner"),
        Node(
            nodes.fit_meta_learner,
            [COHORT, PLAN, FEATURES, MEMBERS, SELECTED, TRAININGS, SETTINGS],
            [STACKS, INNER],
            name="fit_meta_learner",
        ),
        Node(nodes.predict_test_rows, [COHORT, PLAN, STACKS, MEMBERS], PREDICTIONS, name="predict_test_rows"),
    ]


def _results() -> list[Node]:
    curve, metrics = "severity_learning_curve_table", "severity_metrics"
    background, conformal = "severity_background", "severity_conformal"
    return [
        Node(
            nodes.trace_learning_curve,
            [COHORT, PLAN, STACKS, MEMBERS, SETTINGS, "params:severity.learning_curve", SAMPLER, SEED],
            curve,
            name="trace_learning_curve",
        ),
        Node(learning_curves, curve, "severity_learning_curve_figure", name="draw_learning_curve"),
        Node(
            nodes.describe_stack,
            [STACKS, MEMBERS, SETTINGS, SAMPLER],
            ["severity_settings_table", "severity_weights_table", "severity_methods"],
            name="describe_stack",
        ),
        Node(
            nodes.summarise,
            [COHORT, PLAN, STACKS, PREDICTIONS, metrics],
            "severity_summary_table",
            name="summarise_stack",
        ),
        Node(
            nodes.set_plausible_grades,
            [COHORT, INNER, PREDICTIONS],
            [conformal, "severity_conformal_table"],
            name="set_plausible_grades",
        ),
        Node(nodes.summarise_background, COHORT, background, name="summarise_background"),
        Node(
            nodes.package,
            [COHORT, STACKS, metrics, background, conformal, SETTINGS, "params:severity.splits", SAMPLER, SEED],
            "severity_bundle",
            name="package_stack",
        ),
    ]
