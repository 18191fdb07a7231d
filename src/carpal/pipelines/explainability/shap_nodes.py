"""The SHAP view of a classifier over its raw inputs, for severity and diagnosis alike."""

from kedro.pipeline import Node, node

from carpal.explain.attributions import explain_cohort, importance, plot_points, typical_reasons
from carpal.reporting.figures.reasons import force_figure, waterfall_figure
from carpal.reporting.figures.shap import dependence_figure, importance_figure, summary_figure


def shap_nodes(study: str, model: str) -> list[Node]:
    """`model` is the catalog's name for the final classifier."""
    cohort, dictionary, background = (f"{study}_{name}" for name in ("cohort", "dictionary", "background"))
    shap = f"{study}_shap"
    values, ranking, points, reasons = (
        f"{shap}_{name}" for name in ("values", "importance_table", "points", "reasons_table")
    )
    figures = {
        "importance": (importance_figure, ranking),
        "summary": (summary_figure, points),
        "dependence": (dependence_figure, points),
        "waterfall": (waterfall_figure, reasons),
        "force": (force_figure, reasons),
    }
    settings = [f"params:{study}.shap", "params:seed"]
    return [
        node(explain_cohort, [cohort, model, background, *settings], values, name=f"compute_{shap}_values"),
        node(importance, values, ranking, name=f"rank_{study}_inputs_by_shap"),
        node(plot_points, values, points, name=f"unlink_{shap}_points"),
        node(typical_reasons, [cohort, model, background], reasons, name=f"explain_typical_{study}_cases"),
        *(
            node(draw, [table, dictionary], f"{shap}_{name}_figure", name=f"draw_{shap}_{name}")
            for name, (draw, table) in figures.items()
        ),
    ]
