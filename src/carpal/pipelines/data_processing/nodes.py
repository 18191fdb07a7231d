from importlib import import_module
from typing import Annotated

import pandas as pd
from pydantic import Field

from carpal.cohorts import describe
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary, Study
from carpal.cohorts.outliers import outlier_table
from carpal.cohorts.queries import count_queries, data_queries
from carpal.cohorts.reading import cohort_from_frame, read_cohort
from carpal.cohorts.sheets import workbook_bytes
from carpal.errors import UserError
from carpal.runtime.seeds import derive_seed
from carpal.severity.features import fit_features

Patients = Annotated[int, Field(ge=20, le=500_000)]


def read_or_simulate(
    file: str | None, dictionary: str | None, sheet: str | None, patients: Patients, seed: int, study: Study
) -> tuple[Cohort, Dictionary]:
    if file:
        cohort = read_cohort(file, study, dictionary, sheet)
    elif dictionary or sheet:
        given = "dictionary" if dictionary else "sheet"
        raise UserError(f"{study}.{given} is set, but {study}.file is not. Name the table too: {study}.file=FILE.")
    else:
        simulate = import_module(f"carpal.cohorts.simulated.{study}").simulate
        cohort = cohort_from_frame(simulate(derive_seed(seed, "simulated", study), patients), study, simulated=True)
    return cohort, cohort.dictionary


def list_queries(cohort: Cohort) -> tuple[bytes, pd.DataFrame]:
    queries = data_queries(cohort)
    return workbook_bytes({"Queries (simulated)" if cohort.simulated else "Queries": queries}), count_queries(cohort)


def describe_cohort(cohort: Cohort) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return describe.participant_flow(cohort), describe.characteristics(cohort), outlier_table(cohort)


def describe_inputs(cohort: Cohort, seed: int) -> dict[str, pd.DataFrame]:
    return {
        "statistics": describe.statistics(cohort),
        "associations": describe.associations(cohort, seed),
        "correlations": describe.correlations(cohort),
        "histograms": describe.histograms(cohort),
        "spread": describe.spread_by_outcome(cohort),
        "categories": describe.categories_by_outcome(cohort),
    }


def describe_features(cohort: Cohort) -> pd.DataFrame:
    """For the reader only: each split fits its own features."""
    features = fit_features(cohort.matrix, cohort.dictionary.inputs, cohort.outcome)
    values = pd.DataFrame(features.transform(cohort.matrix), columns=features.names, dtype=float)
    return describe.feature_summary(values, cohort, set(features.plain_names))
