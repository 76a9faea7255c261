"""The values that the three libraries are given, and the answers that they give."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

bf16 = ml_dtypes.bfloat16

RUST_TYPES = {
    "bool": "bool",
    "uint8": "u8",
    "uint64": "u64",
    "int8": "i8",
    "int32": "i32",
    "int64": "i64",
    "float16": "f16",
    "bfloat16": "bf16",
    "float32": "f32",
    "float64": "f64",
}


class Input:
    """A value for each variable of a row: an array, an integer, a dtype, `Code`, or a list or tuple of those.

    Only an input with a `mark` may show a difference, and only against a spelling that has that mark in the manual.
    """

    def __init__(self, mark: str | None = None, **variables: Any) -> None:
        self.mark = mark
        self.variables = variables

    def replace(self, **variables: Any) -> "Input":
        return Input(self.mark, **self.variables | variables)

    def __str__(self) -> str:
        return ", ".join(f"{name} = {show(value)}" for name, value in self.variables.items())


@dataclass
class Code:
    """A value that only source code can spell, such as a function."""

    python: Any = None
    rust: str = "()"


@dataclass
class Refusal:
    reason: str


Answer = np.ndarray | list["Answer"] | Refusal


def same(ours: Answer, theirs: Answer) -> bool:
    """Whether the type, the shape and every bit agree, but for the sign and payload of a NaN."""
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if not (isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray)):
        return False
    if ours.dtype != theirs.dtype or ours.shape != theirs.shape:
        return False
    both_nan = np.isnan(ours) & np.isnan(theirs)
    return ours[~both_nan].tobytes() == theirs[~both_nan].tobytes()


def show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        elements = ", ".join(map(str, value.flat[:24])) + (", ..." if value.size > 24 else "")
        return f"{value.dtype}{value.shape} [{elements}]"
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    return str(value)
