"""Runs a spelling in NumPy or PyTorch."""

import ast
import copy
import warnings
from typing import Any

import numpy as np
import torch
from values import Answer, Code, Input, Refusal, bf16

NAMES = {"np": np, "torch": torch, "F": torch.nn.functional, "pad_sequence": torch.nn.utils.rnn.pad_sequence}
NAMES["sliding_window_view"] = np.lib.stride_tricks.sliding_window_view

# On more threads, PyTorch leaves open which of two writes to a slot wins.
torch.set_num_threads(1)


def to_torch(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype == bf16:
        return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
    if isinstance(value, np.ndarray):
        return torch.from_numpy(value)
    if isinstance(value, np.dtype):
        return getattr(torch, value.name)
    if isinstance(value, list):
        return [to_torch(item) for item in value]
    return value


def to_answer(result: Any) -> Answer:
    if isinstance(result, list | tuple):
        return [to_answer(item) for item in result]
    if isinstance(result, torch.Tensor) and result.dtype == torch.bfloat16:
        return result.view(torch.int16).numpy().view(bf16)
    return np.asarray(result)


def answer(peer: str, spelling: str, given: Input) -> Answer:
    """The value of the spelling, or the array `a` if it has none."""
    scope = dict(NAMES)
    for name, value in given.variables.items():
        value = value.python if isinstance(value, Code) else copy.deepcopy(value)
        scope[name] = to_torch(value) if peer == "PyTorch" else value

    run = eval if isinstance(ast.parse(spelling).body[0], ast.Expr) else exec
    try:
        with warnings.catch_warnings(action="ignore"):
            result = run(spelling, scope)
    except (IndexError, NameError, RuntimeError, TypeError, ValueError) as error:
        return Refusal(str(error))
    return to_answer(scope["a"] if result is None else result)
