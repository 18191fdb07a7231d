"""The parameters under `report`. No model depends on them."""

from typing import Any

from pydantic import Field, field_validator

from carpal.runtime.options import Options


class SubgroupSettings(Options):
    severity: tuple[str, ...] | None = None
    diagnosis: tuple[str, ...] | None = None
    smallest: int = Field(20, ge=10)

    @field_validator("severity", "diagnosis", mode="before")
    @classmethod
    def _allow_one_name(cls, given: Any) -> Any:
        return (given,) if isinstance(given, str) else given


class ComparatorSettings(Options):
    severity: str | None = None
    diagnosis: str | None = None


class InstabilitySettings(Options):
    refits: int = Field(10, ge=0, le=1000)
