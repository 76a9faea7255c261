"""Turns a random call or a named workload into sides that run on the same arrays, checks them, and times them."""

import zlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import torch
from calls import Call, Draw
from timing import Side, contenders, race
from workloads import WORKLOADS, Data

Row = dict[str, Any]


def tensors(x: Any) -> Any:
    if isinstance(x, tuple):
        return tuple(map(tensors, x))
    return torch.from_numpy(x) if isinstance(x, np.ndarray) else x


def row_major(x: Any) -> Any:
    if isinstance(x, list | tuple):
        return x
    return x.contiguous() if isinstance(x, torch.Tensor) else np.asarray(x, order="C")


def compiled(statement: str, names: dict[str, Any]) -> Side:
    scope = {"np": np, "torch": torch, "row_major": row_major, **names}
    exec(f"def run(): {statement}", scope)
    return scope["run"]


def crate_side(bridge: ModuleType, operator: str, parallel: bool, arguments: str, names: dict[str, Any]) -> Side:
    return compiled(f"return bridge.call({operator!r}, {parallel}, {arguments})", {"bridge": bridge, **names})


def peer_side(call: Call, spelling: str, names: dict[str, Any]) -> Side:
    return compiled(spelling if call.writes else f"return row_major({spelling})", names)


def numpy_sides(call: Call) -> list[Side]:
    return [peer_side(call, spelling, call.names) for spelling in call.numpy]


def torch_sides(call: Call) -> list[Side]:
    """Every spelling that PyTorch supports for this element type."""
    sides = []
    for spelling in call.torch:
        side = peer_side(call, spelling, {name: tensors(x) for name, x in call.names.items()})
        try:
            side()
        except (NotImplementedError, RuntimeError):
            continue
        sides.append(side)
    return sides


def check(label: str, call: Call, side: Side, judge: Side) -> None:
    if call.writes:
        got = call.names["a"]
        before = got.copy()
        judge()
        expected = got.copy()
        got[...] = before
        side()
    else:
        expected = judge()
        got = side()
    for own, theirs in zip(got, expected, strict=True) if isinstance(got, list | tuple) else [(got, expected)]:
        if not (np.array_equal(own, theirs) if call.numpy else np.allclose(own, theirs, atol=1e-4)):
            raise SystemExit(f"{label} gives a wrong result")


def random_call(
    bridge: ModuleType, drawer: Callable[[Draw], Call], seed: int, number: int, parallel: bool, keep_repeats: bool
) -> Row:
    operator = drawer.__name__
    draw = Draw(seed, zlib.crc32(operator.encode()), number)
    call = drawer(draw)
    if call.groups:
        call.names["g"] = crate_side(bridge, "groups", False, call.groups, call.names)()
        if not keep_repeats:
            call.names["s"].sum_duplicates()  # as SciPy does when it builds a matrix from coordinates
    ours = crate_side(bridge, operator, parallel, call.ours, call.names)
    rivals = numpy_sides(call) + torch_sides(call)
    check(f"draw {number} of {operator}", call, ours, rivals[0])
    own, peer = race([ours], contenders(rivals))
    return {"operator": operator, "draw": number, "ms": own * 1e3, "ratio": peer / own, **draw.notes}


def named_call(name: str, data: Data) -> Call:
    workload = WORKLOADS[name]
    return Call(workload.inputs(data), workload.ours, workload.numpy, workload.torch, workload.writes)


def named_workload(bridge: ModuleType, plain: ModuleType, name: str, data: Data, parallel: bool) -> Row:
    call = named_call(name, data)
    ours = crate_side(bridge, WORKLOADS[name].operator, parallel, call.ours, call.names)
    by_hand = compiled(f"return plain.{WORKLOADS[name].plain}", {"plain": plain, **call.names})
    numpy = numpy_sides(call)
    pytorch = torch_sides(call)
    others = {"the crate": ours, "plain ndarray": by_hand, **dict(zip(call.numpy[1:], numpy[1:], strict=True))}
    for label, side in others.items():
        check(f"{label} on {name}", call, side, numpy[0])
    own, plain_time, numpy_time, torch_time = race([ours], [by_hand], contenders(numpy), contenders(pytorch))
    if parallel:
        torch_time = min(torch_time, torch_on_one_thread(pytorch))
    return {
        "workload": name,
        "ms": own * 1e3,
        "ratio": min(numpy_time, torch_time) / own,
        "numpy_ms": numpy_time * 1e3,
        "torch_ms": torch_time * 1e3,
        "plain_ms": plain_time * 1e3,
    }


def torch_on_one_thread(sides: list[Side]) -> float:
    """Threads slow some of PyTorch's writes, and its users can turn them off."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    [best] = race(contenders(sides))
    torch.set_num_threads(threads)
    return best


def twins(bridge: ModuleType, name: str, data: Data) -> float:
    """The time of a workload's `par_` form over that of its sequential form."""
    call = named_call(name, data)
    sequential = crate_side(bridge, WORKLOADS[name].operator, False, call.ours, call.names)
    parallel = crate_side(bridge, WORKLOADS[name].operator, True, call.ours, call.names)
    check(f"the par_ form of {name}", call, parallel, sequential)
    one, many = race([sequential], [parallel])
    return many / one
