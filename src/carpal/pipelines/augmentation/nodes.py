import pandas as pd

from carpal.augmentation import fidelity
from carpal.augmentation.samplers import Sampler
from carpal.cohorts.cohort import Cohort


def count_stages(
    cohort: Cohort, plan: pd.DataFrame, features: pd.DataFrame, sampler: Sampler, seed: int
) -> pd.DataFrame:
    return fidelity.stage_counts(fidelity.Trial.run(cohort, plan, seed), sampler, len(features))


def compare_with_real_rows(cohort: Cohort, plan: pd.DataFrame, sampler: Sampler, seed: int) -> dict[str, pd.DataFrame]:
    trial = fidelity.Trial.run(cohort, plan, seed)
    by_input = fidelity.input_fidelity(trial)
    return {
        "summary": fidelity.fidelity_summary(trial, by_input, sampler),
        "inputs": by_input,
        "distributions": fidelity.distributions(trial),
        "correlations": fidelity.correlation_pairs(trial),
    }


def project_rows(cohort: Cohort, plan: pd.DataFrame, seed: int) -> pd.DataFrame:
    return fidelity.projections(fidelity.Trial.run(cohort, plan, seed), seed)
