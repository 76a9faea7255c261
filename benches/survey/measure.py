"""Turns a random call or a named workload into sides that run on the same arrays, checks them, and times them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
import torch
from calls import Call, Draw
from timing import Side, contenders, race
from workloads import WORKLOADS, Data

Row = dict[str, Any]

# The operators that add, and so keep a total of `float16` in `float64`.
SUMS = {"index_add", "index_put_add", "scatter_add", "cumsum", "group_sum", "gather_sum"}


@dataclass
class Field:
    """Who is timed. The peers' answers check `bridge` even when they are not timed, and nothing checks `baseline`."""

    bridge: ModuleType
    baseline: ModuleType | None
    peers: bool
    parallel: bool


def tensors(x: Any) -> Any:
    if isinstance(x, tuple):
        return tuple(map(tensors, x))
    return torch.from_numpy(x) if isinstance(x, np.ndarray) else x


def row_major(x: Any) -> Any:
    if isinstance(x, list | tuple):
        return x
    return x.contiguous() if isinstance(x, torch.Tensor) else np.asarray(x, order="C")


def compiled(statement: str, names: dict[str, Any], first: str = "") -> Side:
    scope = {"np": np, "torch": torch, "row_major": row_major, **names}
    exec(f"def run():\n {first}\n {statement}", scope)
    return scope["run"]


def crate_side(
    bridge: ModuleType, operator: str, parallel: bool, arguments: str, names: dict[str, Any], first: str = ""
) -> Side:
    return compiled(f"return bridge.call({operator!r}, {parallel}, {arguments})", {"bridge": bridge, **names}, first)


def peer_side(call: Call, spelling: str, names: dict[str, Any]) -> Side:
    return compiled(spelling if call.writes else f"return row_major({spelling})", names, call.first)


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


def judge_of(operator: str, call: Call, peer: Side) -> Side:
    """The peer, unless it would round a sum of `float16` at each step. Then NumPy adds in `float64`."""
    if operator not in SUMS or call.names["a"].dtype != np.float16:
        return peer

    def rounded_once() -> np.ndarray:
        halves = {name: x for name, x in call.names.items() if isinstance(x, np.ndarray) and x.dtype == np.float16}
        wide = call.names | {name: x.astype(np.float64) for name, x in halves.items()}
        totals = peer_side(call, call.numpy[0], wide)()
        if not call.writes:
            return totals.astype(np.float16)
        call.names["a"][...] = wide["a"]
        return call.names["a"]

    return rounded_once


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


def build_side(field: Field, build: ModuleType, operator: str, call: Call) -> Side:
    """Each build prepares its own groups, since it cannot read another's."""
    groups = {"g": crate_side(build, "groups", False, call.groups, call.names)()} if call.groups else {}
    return crate_side(build, operator, field.parallel, call.ours, call.names | groups, call.first)


def timed(field: Field, operator: str, call: Call, ours: Side, rivals: dict[str, list[Side]]) -> dict[str, float]:
    """The milliseconds of the crate, of the baseline if there is one, and of each team of rivals."""
    teams = {"ms": [ours]}
    if field.baseline:
        teams["baseline_ms"] = [build_side(field, field.baseline, operator, call)]
    teams |= rivals
    return {key: seconds * 1e3 for key, seconds in zip(teams, race(*teams.values()), strict=True)}


def random_call(field: Field, drawer: Callable[[Draw], Call], seed: int, number: int, keep_repeats: bool) -> Row:
    operator = drawer.__name__
    draw = Draw(seed, zlib.crc32(operator.encode()), number)
    call = drawer(draw)
    if call.groups and "s" in call.names and not keep_repeats:
        call.names["s"].sum_duplicates()  # as SciPy does when it builds a matrix from coordinates
    ours = build_side(field, field.bridge, operator, call)
    rivals = numpy_sides(call)
    if field.peers or not rivals:
        rivals += torch_sides(call)
    check(f"draw {number} of {operator}", call, ours, judge_of(operator, call, rivals[0]))
    times = timed(field, operator, call, ours, {"peer_ms": contenders(rivals)} if field.peers else {})
    ratio = {"ratio": times["peer_ms"] / times["ms"]} if field.peers else {}
    return {"operator": operator, "draw": number, **times, **ratio, "notes": draw.notes}


def named_call(name: str, data: Data) -> Call:
    workload = WORKLOADS[name]
    return Call(workload.inputs(data), workload.ours, workload.numpy, workload.torch, workload.writes)


def named_workload(field: Field, plain: ModuleType | None, name: str, data: Data) -> Row:
    """`plain` is needed only where the peers are timed."""
    call = named_call(name, data)
    operator = WORKLOADS[name].operator
    ours = build_side(field, field.bridge, operator, call)
    numpy = numpy_sides(call)
    check(f"the crate on {name}", call, ours, judge_of(operator, call, numpy[0]))
    if not field.peers:
        return {"workload": name, **timed(field, operator, call, ours, {})}

    by_hand = compiled(f"return plain.{WORKLOADS[name].plain}", {"plain": plain, **call.names})
    pytorch = torch_sides(call)
    for label, side in {"plain ndarray": by_hand, **dict(zip(call.numpy[1:], numpy[1:], strict=True))}.items():
        check(f"{label} on {name}", call, side, numpy[0])
    rivals = {"plain_ms": [by_hand], "numpy_ms": contenders(numpy), "torch_ms": contenders(pytorch)}
    times = timed(field, operator, call, ours, rivals)
    if field.parallel:
        times["torch_ms"] = min(times["torch_ms"], torch_on_one_thread(pytorch) * 1e3)
    return {"workload": name, **times, "ratio": min(times["numpy_ms"], times["torch_ms"]) / times["ms"]}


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
