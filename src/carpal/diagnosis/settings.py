"""The diagnosis study's settings. The defaults are those of `conf/base`."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt

from carpal.clinical.cts6 import Cts6
from carpal.runtime.options import Options

Optimiser = Literal["sgd", "adagrad", "adam"]
OPTIMISER_TITLES: dict[Optimiser, str] = {"sgd": "SGD", "adagrad": "Adagrad", "adam": "Adam"}


class PreparationSettings(Options):
    scaling: Literal["z_score", "min_max"] = "z_score"
    mice_rounds: int = Field(5, ge=0, le=100)
    mice_predictors: int = Field(15, ge=1, le=200)


class LearningRates(Options):
    sgd: float = Field(0.1, gt=0, le=1)
    adagrad: float = Field(0.1, gt=0, le=1)
    adam: float = Field(0.003, gt=0, le=1)


class NetworkSettings(Options):
    widths: tuple[PositiveInt, ...] = Field((64, 32, 16, 8), min_length=1, max_length=20)
    l2: float = Field(0.01, ge=0, le=10)
    dropout: float = Field(0.1, ge=0, lt=1)
    optimiser: Optimiser = "adam"
    learning_rates: LearningRates = LearningRates()
    batch_size: int = Field(32, ge=1, le=4096)
    epochs: int = Field(50, ge=1, le=10_000)
    bags: int = Field(10, ge=0, le=200)
    bag_rows: PositiveInt = 20_000
    patience: int = Field(6, ge=0)
    xla: bool = True

    @property
    def learning_rate(self) -> float:
        return getattr(self.learning_rates, self.optimiser)

    def for_cohort(self, rows: int) -> Self:
        """Bagging steadies networks on few rows. A large cohort needs little of it, and would pay most for it."""
        return self.model_copy(update={"bags": min(self.bags, max(2, self.bag_rows // rows))})


class ComparisonSettings(Options):
    optimisers: tuple[Optimiser, ...] = ("sgd", "adagrad", "adam")
    history_groups: tuple[str, ...] = ("history",)
    test_groups: tuple[str, ...] = ("ultrasound", "nerve conduction")
    csa_cut_offs: tuple[PositiveFloat, ...] = (9, 11)
    cts6: Cts6 = Cts6()
    cts6_cut_off: PositiveFloat = 12
