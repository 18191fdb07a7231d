"""The base of every fitted step."""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, InstanceOf

Array = Annotated[np.ndarray, InstanceOf[np.ndarray]]


class Fitted(BaseModel):
    """Frozen parameters: arrays, JSON values, pydantic models, other steps, and lists or dicts of those.

    A subclass gives the name under which archives store it: `class Linear(Fitted, tag="linear")`. Tags and
    field names are the file format.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True)

    tag: ClassVar[str]
    by_tag: ClassVar[dict[str, type["Fitted"]]] = {}

    def __init_subclass__(cls, tag: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if tag is not None:
            cls.tag = tag
            Fitted.by_tag[tag] = cls

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties hold native handles, which cannot travel to a worker.
        return super().__getstate__() | {"__dict__": self.fields()}

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def replace(self, **changes: Any) -> Self:
        """A validated copy that, unlike `model_copy`, carries no cached property over."""
        return type(self)(**(self.fields() | changes))


class Classifier(Fitted):
    """A step that ends in class probabilities."""

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        """Probabilities, one row per row of `matrix` and one column per level, in the levels' order."""
        raise NotImplementedError


def softmax(scores: np.ndarray) -> np.ndarray:
    # SciPy has one, but importing it would slow down every prediction from the command line.
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
