"""What a user may set for the follow-up study."""

from typing import Literal

from pydantic import Field, FiniteFloat, PositiveInt

from carpal.runtime.options import Options


class ForestSettings(Options):
    trees: int = Field(100, ge=10, le=5000)
    depth: int = Field(5, ge=1, le=30)
    smallest_leaf: int = Field(5, ge=1)


class MlpSettings(Options):
    units: tuple[PositiveInt, ...] = Field((32,), min_length=1, max_length=4)
    epochs: int = Field(70, ge=1, le=10_000)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(0.005, gt=0, le=0.1)
    l2: float = Field(8.0, ge=0)


class ForecastSettings(Options):
    coverage: float = Field(0.9, ge=0.5, le=0.99)
    forest: ForestSettings = ForestSettings()
    mlp: MlpSettings = MlpSettings()


class AnalysisSettings(Options):
    alpha: float = Field(0.05, gt=0, lt=0.5)
    adjustment: Literal["holm", "bonferroni"] = "holm"
    # By measure, in its own units. Negative where a fall is the improvement. The SSS has a published default.
    important_change: dict[str, FiniteFloat] = Field(default_factory=dict)
