from collections.abc import Callable
from typing import Any, get_args

from kedro.pipeline import Node, Pipeline

from carpal.pipelines.stats_comparison import nodes
from carpal.reporting.figures import comparison, performance, ranks
from carpal.severity.audit import leakage_audit
from carpal.severity.settings import MemberName

COHORT, PLAN, PREDICTIONS = "severity_cohort", "severity_split_plan", "severity_predictions"
FEATURES, TRAININGS, MEMBERS = "severity_features", "severity_training_sets", "severity_members"
SETTINGS = "severity_final_settings"
RIVALS, RECIPES, METAS = (f"severity_{name}_predictions" for name in ("rival", "recipe", "meta_learner"))
SAMPLER, INTERVALS, SEED = "params:severity.sampler", "params:report.intervals", "params:seed"


def create_pipeline() -> Pipeline:
    return Pipeline([*_fits(), *_tables(), *_figures()])


def _table(name: str) -> str:
    return f"severity_{name}_table"


def _fits() -> list[Node]:
    folds = {"cohort": COHORT, "plan": PLAN, "features": FEATURES, "stored": SETTINGS, "predictions": PREDICTIONS}
    fits = {learner: f"severity_{learner}_fits" for learner in get_args(MemberName)}
    second_level = {"members": MEMBERS, "meta_features": "severity_selected_meta_features", "trainings": TRAININGS}
    return [
        Node(nodes.fit_rivals, [COHORT, PLAN, FEATURES, TRAININGS], RIVALS, name="fit_rival_classifiers"),
        Node(nodes.fit_recipes, folds | fits | {"sampler": SAMPLER, "seed": SEED}, RECIPES, name="fit_other_recipes"),
        Node(nodes.fit_meta_learners, folds | second_level, METAS, name="fit_other_meta_learners"),
        Node(leakage_audit, [COHORT, "params:severity.audit", SEED], _table("leakage_audit"), name="audit_leakage"),
    ]


def _tables() -> list[Node]:
    return [
        Node(nodes.compare_classifiers, [PREDICTIONS, RIVALS], _table("classifiers"), name="compare_classifiers"),
        Node(nodes.compare_meta_learners, [METAS, SETTINGS], _table("meta_learners"), name="compare_meta_learners"),
        Node(
            nodes.compare_recipes,
            [RECIPES, SAMPLER, INTERVALS, SEED],
            [_table("ablation"), _table("samplers"), _table("recipe_changes")],
            name="compare_recipes",
        ),
        Node(
            nodes.check_sampler_calibration,
            ["severity_dictionary", RECIPES, INTERVALS, SEED],
            [_table("sampler_calibration"), _table("sampler_calibration_curve")],
            name="check_sampler_calibration",
        ),
        Node(
            nodes.measure_overfitting,
            [COHORT, PLAN, "severity_stacks", MEMBERS, PREDICTIONS],
            _table("overfitting"),
            name="measure_overfitting",
        ),
        Node(
            nodes.weigh_the_stack,
            [PREDICTIONS, "params:severity.splits", INTERVALS, SEED],
            _table("stack_tests"),
            name="test_stack_against_learners",
        ),
        Node(
            nodes.rank_classifiers,
            PREDICTIONS,
            {name: _table(name) for name in ("fold_scores", "friedman", "ranks", "nemenyi", "paired_tests")},
            name="rank_classifiers",
        ),
    ]


def _figures() -> list[Node]:
    drawings: dict[str, Callable[..., Any]] = {
        "classifiers": comparison.classifier_figure,
        "ablation": comparison.ablation_figure,
        "samplers": comparison.sampler_figure,
        "sampler_calibration_curve": performance.calibration_figure,
        "ranks": ranks.critical_difference_diagram,
        "nemenyi": ranks.nemenyi_heatmap,
        "leakage_audit": comparison.audit_figure,
    }
    return [Node(draw, _table(name), f"severity_{name}_figure", name=f"draw_{name}") for name, draw in drawings.items()]
