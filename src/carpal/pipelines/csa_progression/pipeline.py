from kedro.pipeline import Node, Pipeline

from carpal.pipelines.csa_progression.nodes import count_left_out, package, score_forecasts
from carpal.progression import points, verdict
from carpal.progression.analyses import TABLES, analyse
from carpal.progression.forecasts import validate_forecasts
from carpal.reporting.figures import progression as figures

COHORT, DICTIONARY, FORECASTS = "progression_cohort", "progression_dictionary", "progression_forecasts"
SPLITS, FORECAST, ANALYSIS, INTERVALS = (
    f"params:progression.{section}" for section in ("splits", "forecast", "analysis", "intervals")
)
SEED = "params:seed"


def create_pipeline() -> Pipeline:
    return Pipeline([*_tests(), *_forecasts(), *_figures()])


def _table(name: str) -> str:
    return f"progression_{name}_table"


def _tests() -> list[Node]:
    tables = {name: _table(name) for name in TABLES}
    tables |= {"account": "progression_test_account", "absent": "progression_test_absences"}
    return [
        Node(analyse, [COHORT, ANALYSIS], tables, name="test_change_over_time"),
        Node(
            verdict.change_verdict,
            [DICTIONARY, _table("trajectories"), _table("mixed_model"), "progression_test_account"],
            "progression_change_verdict",
            name="state_change",
        ),
        Node(
            count_left_out,
            [COHORT, FORECASTS, "progression_test_account", "progression_test_absences"],
            [_table("left_out"), "progression_left_out_rows"],
            name="count_left_out",
        ),
    ]


def _forecasts() -> list[Node]:
    scores = {name: _table(name) for name in ("scores", "saved", "learners", "overall", "differences")}
    return [
        Node(
            validate_forecasts,
            [COHORT, "progression_split_plan", FORECAST, SEED],
            [FORECASTS, _table("choices"), "progression_forecaster"],
            name="fit_forecasters",
        ),
        Node(
            score_forecasts,
            [COHORT, FORECASTS, INTERVALS, SEED],
            {"metrics": "progression_metrics"} | scores,
            name="score_forecasts",
        ),
        Node(
            verdict.forecast_verdict,
            [DICTIONARY, _table("overall"), _table("differences"), FORECAST],
            "progression_forecast_verdict",
            name="judge_forecasts",
        ),
        Node(
            verdict.methods,
            [COHORT, SPLITS, FORECAST, ANALYSIS, INTERVALS],
            "progression_methods",
            name="write_progression_methods",
        ),
        Node(
            package,
            [COHORT, "progression_forecaster", "progression_metrics", SPLITS, FORECAST, SEED],
            "progression_bundle",
            name="package_forecaster",
        ),
    ]


def _figures() -> list[Node]:
    drawn = {
        "trajectories": (figures.trajectories, [_table("trajectories")]),
        "group_trajectories": (figures.group_trajectories, [_table("trajectories")]),
        "on_baseline": (figures.on_baseline, ["progression_baseline_points"]),
        "forecast_errors": (figures.forecast_errors, [_table("scores")]),
        "saved_forecasts": (figures.saved_forecasts, ["progression_forecast_points"]),
        "learner_forecasts": (figures.learner_forecasts, ["progression_forecast_points"]),
    }
    return [
        Node(points.baseline_points, COHORT, "progression_baseline_points", name="pair_follow_up_with_baseline"),
        Node(points.forecast_points, FORECASTS, "progression_forecast_points", name="pair_forecasts_with_truth"),
        *(
            Node(draw, [*tables, DICTIONARY], f"progression_{name}_figure", name=f"draw_{name}")
            for name, (draw, tables) in drawn.items()
        ),
    ]
