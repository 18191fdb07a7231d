"""The base of everything that users write in YAML."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from carpal.errors import suggest


class Options(BaseModel):
    """Frozen and typed. An unknown key is an error that suggests the right one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"'{key}' is not a setting. {suggest(key, cls.model_fields)}")
        return given


def describe_faults(error: ValidationError, prefix: str = "") -> str:
    """One line per fault, each led by its dotted key."""
    lines = []
    for fault in error.errors():
        key = ".".join(str(part) for part in (prefix, *fault["loc"]) if part != "")
        message = fault["msg"].removeprefix("Value error, ")
        lines.append(f"{key}: {message}" if key else message)
    return "\n".join(lines)
