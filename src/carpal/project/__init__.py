"""What makes a Kedro run safe to repeat: checked parameters, a cache by content key, and publishing at the end."""

from pathlib import Path
from typing import get_args

from carpal.cohorts.dictionary import Study

STUDIES: tuple[str, ...] = get_args(Study)
# The pipelines in order, each with the words that the terminal shows for it.
STAGES = {
    "data_processing": "reading and describing the cohort",
    "augmentation": "oversampling",
    "severity_stacking": "fitting and validating the stack",
    "explainability": "explaining the stack",
    "stats_comparison": "comparing classifiers",
    "diagnosis_dnn": "training and validating the network",
    "csa_progression": "testing change and forecasting",
    "reporting": "writing the report",
}

PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package. A clone has it at the top, where Kedro's users look for it.
BUILT_IN_CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


def study_of(dataset: str) -> str:
    """Every name in the catalog starts with its study."""
    return dataset.partition("_")[0]
