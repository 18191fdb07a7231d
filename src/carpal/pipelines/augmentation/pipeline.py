from kedro.pipeline import Node, Pipeline

from carpal.augmentation.rows import synthetic_rows
from carpal.pipelines.augmentation.nodes import compare_with_real_rows, count_stages, project_rows
from carpal.reporting.figures import augmentation as figures

COHORT, PLAN = "severity_cohort", "severity_split_plan"
SAMPLER, SEED = "params:severity.sampler", "params:seed"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(synthetic_rows, [COHORT, PLAN, SAMPLER, SEED], "severity_synthetic_rows", name="make_synthetic_rows"),
            Node(
                count_stages,
                [COHORT, PLAN, "severity_features_table", SAMPLER, SEED],
                "severity_stages_table",
                name="count_rows_by_stage",
            ),
            Node(
                compare_with_real_rows,
                [COHORT, PLAN, SAMPLER, SEED],
                {
                    "summary": "severity_fidelity_table",
                    "inputs": "severity_fidelity_inputs_table",
                    "distributions": "severity_fidelity_distributions_table",
                    "correlations": "severity_fidelity_correlations_table",
                },
                name="compare_synthetic_with_real_rows",
            ),
            Node(project_rows, [COHORT, PLAN, SEED], "severity_fidelity_points", name="project_synthetic_rows"),
            Node(
                figures.distribution_figure,
                ["severity_fidelity_distributions_table", "severity_dictionary"],
                "severity_fidelity_distributions_figure",
                name="draw_synthetic_distributions",
            ),
            Node(
                figures.correlation_pairs_figure,
                "severity_fidelity_correlations_table",
                "severity_fidelity_correlations_figure",
                name="draw_synthetic_correlations",
            ),
            Node(
                figures.projection_figure,
                "severity_fidelity_points",
                "severity_fidelity_projections_figure",
                name="draw_synthetic_projections",
            ),
        ]
    )
