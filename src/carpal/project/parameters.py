"""Every parameter, checked before any work: its name against those that nodes take, its value against its type."""

import inspect
from collections.abc import Iterator
from copy import deepcopy
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Annotated, Any

from kedro.pipeline import Pipeline
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt, TypeAdapter, ValidationError

from carpal.errors import UserError, suggest
from carpal.project import STUDIES
from carpal.runtime.options import Options, describe_faults

PREFIX = "params:"

# A shell leaves the tilde in `--params severity.file=~/hands.csv` alone.
PathText = Annotated[
    str, Field(min_length=1, coerce_numbers_to_str=True), AfterValidator(lambda text: str(Path(text).expanduser()))
]
FILE_KEYS = tuple(f"{study}.{name}" for study in STUDIES for name in ("file", "dictionary"))


class ClusterSettings(Options):
    enabled: bool = False
    address: str = "tcp://127.0.0.1:8786"
    wait_seconds: float = Field(30, gt=0)
    storage: str | None = Field(None, repr=False)


_OWN_TYPES: dict[str, Any] = {
    "output_dir": PathText,
    "seed": Annotated[StrictInt, Field(ge=0, lt=2**32)],
    "jobs": Annotated[StrictInt, Field(ge=1, le=1024)] | None,
    "cluster": ClusterSettings,
    **dict.fromkeys(FILE_KEYS, PathText | None),
    **{f"{study}.sheet": Annotated[str, Field(coerce_numbers_to_str=True)] | None for study in STUDIES},
}


def check_parameters(given: dict[str, Any], graph: Pipeline) -> dict[str, Any]:
    """`given`, with each section that a node takes as an `Options` class turned into one."""
    types = parameter_types(graph)
    _refuse(list(_misnamed(given, types)))
    checked, faults = deepcopy(given), []
    for key in sorted(types, reverse=True):  # a section comes after its parts
        section, _, name = key.rpartition(".")
        kind = types[key]
        adapter = TypeAdapter(kind, config=None if _is_section(kind) else ConfigDict(arbitrary_types_allowed=True))
        try:
            value_at(checked, section)[name] = adapter.validate_python(value_at(checked, key))
        except ValidationError as error:
            faults += describe_faults(error, key).splitlines()
    _refuse(faults)
    return checked


def parameter_types(graph: Pipeline) -> dict[str, Any]:
    """The type of each dotted key, as the nodes that take it annotate it."""
    types: dict[str, Any] = {name.removeprefix(PREFIX): Any for name in graph.inputs()}
    for node in graph.nodes:
        signature = inspect.signature(node.func, follow_wrapped=not isinstance(node.func, partial))
        positional, named = node._process_inputs_for_bind(node._inputs)
        for argument, source in signature.bind(*positional, **named).arguments.items():
            kind = signature.parameters[argument].annotation
            if isinstance(source, str) and source.startswith(PREFIX) and kind is not signature.empty:
                types[source.removeprefix(PREFIX)] = kind
    return types | _OWN_TYPES


def value_at(parameters: dict[str, Any], key: str) -> Any:
    return reduce(getitem, filter(None, key.split(".")), parameters)


def _is_section(kind: Any) -> bool:
    return inspect.isclass(kind) and issubclass(kind, BaseModel)


def _misnamed(given: dict, types: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Faults in the keys of one level. An `Options` class checks the levels below it."""
    known = dict.fromkeys(key.removeprefix(prefix).partition(".")[0] for key in types if key.startswith(prefix))
    for name in known.keys() - given.keys():
        yield f"'{prefix}{name}' is missing from conf/base."
    for name, value in given.items():
        key = f"{prefix}{name}"
        if name not in known:
            # A right name at the wrong depth is as likely as a wrong name.
            homes = [f"'{prefix}{other}'" for other in _dotted(given) if other.endswith(f".{name}")]
            hint = f"Did you mean {' or '.join(homes)}?" if homes else suggest(name, known)
            yield f"'{key}' is not a setting. {hint}"
        elif not _is_section(types.get(key)) and any(other.startswith(f"{key}.") for other in types):
            if isinstance(value, dict):
                yield from _misnamed(value, types, f"{key}.")
            else:
                yield f"'{key}' is a section, not one value. Name a setting in it, as {key}.NAME=VALUE."


def _dotted(section: dict) -> Iterator[str]:
    for name, value in section.items():
        yield str(name)
        if isinstance(value, dict):
            yield from (f"{name}.{key}" for key in _dotted(value))


def _refuse(faults: list[str]) -> None:
    if faults:
        lines = "".join(f"\n  {fault}" for fault in dict.fromkeys(faults))
        raise UserError(f"Correct these parameters, in --params or in conf/, and run again:{lines}")
