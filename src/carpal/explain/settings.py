"""How much is explained."""

from pydantic import Field

from carpal.runtime.options import Options


class ShapSettings(Options):
    hands: int = Field(200, ge=2)
    predictions: int = Field(1_000_000, ge=1000)  # a table whose hands cost more has fewer explained


class ExplainSettings(Options):
    held_out_hands: int = Field(600, ge=10)
    agreement_hands: int = Field(50, ge=2)
    lime_samples: int = Field(5000, ge=100, le=100_000)
    permutations: int = Field(10, ge=1, le=1000)
    resamples: int = Field(1000, ge=50, le=100_000)
