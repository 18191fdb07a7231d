"""The stack's settings. The defaults are those of `conf/base`; docs/severity.md gives the reasons."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from carpal.fitted.trees import MAX_DEPTH
from carpal.runtime.options import Options

MemberName = Literal["regression", "spline", "xgboost", "random_forest", "lightgbm", "catboost", "one_vs_rest"]
MetaName = Literal["blend", "regression", "random_forest", "xgboost", "lightgbm"]

STACK = "stack"
BASELINE = "regression"
PAPER_LEARNERS: tuple[MemberName, ...] = ("xgboost", "random_forest", "lightgbm", "catboost")
META_LEARNERS: tuple[MetaName, ...] = get_args(MetaName)


class LearnerSettings(Options):
    engineered: bool = False  # sees the derived features too, not only the inputs


class RegressionSettings(LearnerSettings):
    penalty: float | None = Field(None, gt=0)  # None: chosen on the inner folds
    ordinal: float = Field(1, ge=1)  # how much harder than a steady trend over the grades the rest is penalised
    bend: float = Field(0, ge=0)  # the scale of the spline terms; 0 for none


class SplineSettings(RegressionSettings):
    ordinal: float = Field(30, ge=1)
    bend: float = Field(0.3, ge=0)


class ForestSettings(LearnerSettings):
    n_estimators: int = Field(60, ge=1)
    inner_estimators: int = Field(30, ge=1)  # at most this many in the fits on inner folds
    max_depth: int = Field(16, ge=1, le=MAX_DEPTH)
    min_samples_leaf: int = Field(3, ge=1)
    max_features: Literal["sqrt", "log2"] | Annotated[float, Field(gt=0, le=1)] = 0.3


class BoostingSettings(LearnerSettings):
    n_estimators: int = Field(400, ge=1)
    patience: int = Field(12, ge=0)  # rounds without gain on an inner fold before stopping; 0 runs them all
    learning_rate: float = Field(0.2, gt=0, le=1)
    max_depth: int = Field(4, ge=1, le=16)
    subsample: float = Field(1, gt=0, le=1)
    colsample: float = Field(0.5, gt=0, le=1)
    l2: float = Field(1, ge=0)
    max_bin: int = Field(255, ge=2, le=255)


class XGBoostSettings(BoostingSettings):
    min_child_weight: float = Field(0.1, ge=0)


class LightGBMSettings(BoostingSettings):
    learning_rate: float = Field(0.15, gt=0, le=1)
    max_depth: int = Field(8, ge=1, le=16)
    num_leaves: int = Field(6, ge=2)
    min_child_samples: int = Field(10, ge=1)
    extra_trees: bool = True


class CatBoostSettings(BoostingSettings):
    engineered: bool = True
    n_estimators: int = Field(150, ge=1)
    colsample: float = Field(0.15, gt=0, le=1)
    l2: float = Field(3, ge=0)
    max_bin: int = Field(32, ge=2, le=255)


class BlendSettings(LearnerSettings):
    shrinkage: float = Field(10, ge=0)  # the pull of the weights towards being equal


class MetaSettings(Options):
    learner: MetaName = "blend"
    passthrough: bool = False  # the features join the members' probabilities
    keep: float = Field(1, gt=0, le=1)  # the share of meta-features that recursive elimination keeps
    blend: BlendSettings = BlendSettings()
    regression: RegressionSettings = RegressionSettings()
    random_forest: ForestSettings = ForestSettings(min_samples_leaf=10)
    xgboost: XGBoostSettings = XGBoostSettings(max_depth=2)
    lightgbm: LightGBMSettings = LightGBMSettings()


class SearchSettings(Options):
    trials: int = Field(0, ge=0)  # per learner and split
    meta_trials: int = Field(0, ge=0)  # per split


class StackSettings(Options):
    members: tuple[MemberName, ...] = Field(("regression", "spline", *PAPER_LEARNERS), min_length=1)
    calibration: Literal["auto", "none", "sigmoid", "isotonic"] = "auto"
    regression: RegressionSettings = RegressionSettings()
    spline: SplineSettings = SplineSettings()
    xgboost: XGBoostSettings = XGBoostSettings()
    random_forest: ForestSettings = ForestSettings()
    lightgbm: LightGBMSettings = LightGBMSettings()
    catboost: CatBoostSettings = CatBoostSettings()
    meta: MetaSettings = MetaSettings()
    search: SearchSettings = SearchSettings()

    @property
    def candidates(self) -> tuple[str, ...]:
        """What is fitted and scored: the members, and always the baseline and the paper's four learners."""
        return tuple(dict.fromkeys((BASELINE, *self.members, *PAPER_LEARNERS)))

    def without_search(self) -> Self:
        return self.model_copy(update={"search": SearchSettings()})

    def of(self, learner: str) -> LearnerSettings:
        # The paper's one-vs-rest model is its XGBoost, once per grade.
        return getattr(self, "xgboost" if learner == "one_vs_rest" else learner)


# The paper's Table 7. What it leaves out is the library's default, but for CatBoost, whose time goes with its
# bins: it has 32 in place of 254, and no bootstrap weights.
TABLE_7: dict[str, LearnerSettings] = {
    "xgboost": XGBoostSettings(
        engineered=True, patience=0, learning_rate=0.0496, n_estimators=450, max_depth=8, subsample=0.765,
        colsample=0.543, l2=1, min_child_weight=1, max_bin=255,
    ),
    "random_forest": ForestSettings(
        engineered=True, n_estimators=550, inner_estimators=550, max_depth=26, min_samples_leaf=1, max_features="log2"
    ),
    "lightgbm": LightGBMSettings(
        engineered=True, patience=0, learning_rate=0.0798, n_estimators=500, num_leaves=40, max_depth=6,
        subsample=0.6005, colsample=1, l2=0, min_child_samples=20, extra_trees=False, max_bin=255,
    ),
    "catboost": CatBoostSettings(
        engineered=True, patience=0, learning_rate=0.0707, n_estimators=450, max_depth=7, subsample=1, colsample=1,
        l2=3, max_bin=32,
    ),
}  # fmt: skip
