"""Draws the arguments of a case, and has the steps that several answers share."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from ml_dtypes import bfloat16

Array = np.ndarray
Shape = tuple[int, ...]
Case = tuple[dict[str, Any], Callable[[], Any]]

FLOATS = [np.dtype(t) for t in (np.float16, bfloat16, np.float32, np.float64)]
HALVES = FLOATS[:2]
TYPES = FLOATS + [np.dtype(t) for t in "i1 i2 i4 i8 u1 u2 u4 u8 ?".split()]
UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
AWKWARD = [math.nan, math.inf, -math.inf, 1e30, -300.7, 65520.0, 1e-7, 1 + 2**-11 + 2**-30, 1 + 2**-8 + 2**-30]


def encode(x: Any) -> Any:
    if isinstance(x, np.ndarray | np.generic):
        return {"dtype": x.dtype.name, "shape": x.shape, "hex": x.tobytes().hex()}
    raise TypeError(x)


def require(holds: bool) -> None:
    """Marks a call that NumPy lets through and the design refuses."""
    if not holds:
        raise ValueError


def within(index: Array, low: int, high: int) -> bool:
    return all(low <= i < high for i in index.ravel().tolist())


def strict(index: Array, bound: int) -> Array:
    require(within(index, 0, bound))
    return index


def convert(a: Array, to: np.dtype) -> Array:
    """Rust's `as`, where `astype` is undefined or rounds twice."""
    exact = (a.astype(np.float64) if a.dtype in FLOATS else a).ravel().tolist()
    if to.kind in "iu" and a.dtype in FLOATS:
        low, high = np.iinfo(to).min, np.iinfo(to).max
        return np.array([0 if x != x else int(min(max(x, low), high)) for x in exact], to).reshape(a.shape)
    if to == bfloat16:  # round to odd in f32, so that the second rounding is the only one
        near = a.astype(np.float32).ravel()
        for k, x in enumerate(exact):
            if x == x and float(near[k]) != x:
                near.view(np.uint32)[k] = (near.view(np.uint32)[k] - (abs(float(near[k])) > abs(x))) | 1
        return near.astype(to).reshape(a.shape)
    return (a.astype(np.float32) if a.dtype == bfloat16 else a).astype(to)


def update(a: Array, key: Any, values: Array, reduce: str | None, include_self: bool) -> Array:
    out = a.copy()
    slots = np.arange(a.size).reshape(a.shape)[key]
    while values.ndim > slots.ndim and len(values) == 1:
        values = values[0, ...]
    values = np.broadcast_to(values, slots.shape).copy()
    if reduce is None:
        out[key] = values
    else:
        is_wide = reduce not in UFUNCS or (reduce == "sum" and a.dtype in HALVES)
        if include_self and not is_wide:
            UFUNCS[reduce].at(out.reshape(-1), slots.ravel(), values.ravel())
            return out
        wide = np.dtype(np.float64) if is_wide else a.dtype
        for slot in np.unique(slots):
            terms = np.array([a.flat[slot]] * include_self + list(values[slots == slot]), wide)
            total = UFUNCS.get(reduce, np.add).accumulate(terms, dtype=wide)[-1]
            total = total / len(terms) if reduce == "mean" else total
            out.flat[slot] = convert(np.asarray(total), a.dtype) if is_wide else total
    return out


def running(a: Array, axis: int, reduce: str) -> Array:
    ufunc = UFUNCS.get(reduce, np.add)
    if reduce == "wide_sum" or (reduce in ("sum", "prod") and a.dtype in HALVES):
        return convert(ufunc.accumulate(a.astype(np.float64), axis), a.dtype)
    if a.dtype.kind in "iu":
        require(within(ufunc.accumulate(a.astype(object), axis), np.iinfo(a.dtype).min, np.iinfo(a.dtype).max + 1))
    return ufunc.accumulate(a, axis, a.dtype)


def comparable(a: Array) -> Array:
    """NumPy knows where NaN belongs only in its own floats."""
    return a.astype(np.float64) if a.dtype in FLOATS else a


def ranks(a: Array, order: str = "ascending") -> Array:
    """Integers in the same order, or the opposite one, with one rank for all NaNs."""
    inverse = np.unique(comparable(a).ravel(), return_inverse=True)[1].reshape(a.shape)
    return inverse if order == "ascending" else -inverse


def rows(a: Array, axis: int) -> Array:
    """A row for each slice, after a zero so that none is empty."""
    a = np.moveaxis(a, axis, 0)
    return np.pad(a.reshape(len(a), math.prod(a.shape[1:])), [(0, 0), (1, 0)])


def unsigned(*arrays: Any) -> list[Array]:
    return [np.asarray(a).astype(np.uint64) for a in arrays]


def slices(a: Array, axis: int) -> list[Array]:
    return [np.asarray(part) for part in np.moveaxis(a, axis, 0)]


def join(parts: list[Array], axis: int) -> Array:
    kept = [part for part in parts if part.shape != (0,)]
    return parts[0] if parts and not kept else np.concatenate(kept, axis)


class Draw:
    """Arguments that are mostly valid, often empty or broadcast, and now and then long enough for vector code."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def chance(self, p: float) -> bool:
        return bool(self.rng.random() < p)

    def pick(self, options: Any) -> Any:
        return options[self.between(0, len(options) - 1)]

    def length(self) -> int:
        return 0 if self.chance(0.05) else self.between(1, 4)

    def shape(self, low: int = 1, high: int = 4) -> Shape:
        shape = [self.length() for _ in range(self.between(low, high))]
        if 0 < len(shape) < 3 and self.chance(0.3):
            shape[self.between(0, len(shape) - 1)] = self.between(15, 140)
        return tuple(shape)

    def spoil(self, shape: Shape) -> Shape:
        return tuple(n + self.chance(0.02) for n in shape)

    def shrink(self, shape: Shape, keep_rank: bool = False) -> Shape:
        """A shape that broadcasts to `shape`, unless it is spoilt."""
        if self.chance(0.5):
            shape = tuple(
                1 if self.chance(0.3) else n for n in shape[0 if keep_rank else self.between(0, len(shape)) :]
            )
        return self.spoil(shape)

    def values(self, shape: Shape, dtype: np.dtype | None = None) -> Array:
        dtype = self.pick(TYPES) if dtype is None else dtype
        if dtype.kind == "b":
            return self.mask(shape)
        if dtype.kind in "iu":
            return self.rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        plain = self.rng.normal(0, 9, shape)
        odd = self.rng.choice(self.pick([AWKWARD, AWKWARD, [math.nan]]), shape)
        return np.where(self.rng.random(shape) < self.pick([0, 0.04, 0.3]), odd, plain).astype(dtype)

    def keys(self, shape: Shape, dtype: np.dtype | None = None) -> Array:
        """Values that often tie. Floats have zeros and NaNs of both signs among them."""
        few = self.values((self.pick([2, 5, 200]),), dtype)
        if few.dtype in FLOATS and self.chance(0.6):
            few = np.append(few[:20], np.array([0.0, -0.0, math.nan, -math.nan][: self.pick([2, 4])], few.dtype))
        return np.asarray(few[self.rng.integers(0, len(few), shape)])

    def mask(self, shape: Shape) -> Array:
        return np.asarray(self.rng.random(shape) < self.pick([0, 0.1, 0.5, 0.5, 0.5, 0.9, 1]))

    def axis(self, rank: int) -> int:
        return self.pick([rank, -rank - 1]) if rank == 0 or self.chance(0.03) else self.between(-rank, rank - 1)

    def index(self, bound: int, shape: Shape, negative: bool = True) -> Array:
        dtype = self.pick([np.int64, np.int32, np.uint8])
        low = -bound if negative and dtype is not np.uint8 else 0
        index = np.asarray(self.rng.integers(low, max(bound, 1), shape))
        if index.size and self.chance(0.04):
            index.flat[-1] = self.pick([bound, low - 1])
        return index.astype(dtype)

    def reduction(self, dtype: np.dtype) -> dict[str, Any]:
        names = ["min", "max"] if dtype.kind == "b" else [*UFUNCS, "sum", "sum"]
        reduce = self.pick([None, None, None] + names + ["mean", "wide_sum"] * (dtype in FLOATS))
        return {"reduce": reduce, "include_self": reduce is None or self.chance(0.8)}

    def advanced(self, shape: Shape) -> tuple[list[Any], tuple[Any, ...], bool]:
        """An index as JSON and as NumPy's key, and whether it passes the checks that NumPy leaves out."""
        items: list[Any] = []
        key: list[Any] = []
        common, axis, valid, ellipsis = self.shape(0, 2)[:2], 0, True, False
        while axis < len(shape) and not self.chance(0.1):
            n, kind = shape[axis], self.pick("aaaamissne")
            item: Any
            if kind == "a":
                item = entry = self.index(n, self.shrink(common))
                valid &= within(item, -n, n)
            elif kind == "m":
                item = entry = self.mask(shape[axis : axis + self.between(0, 2)])
                common, axis = (int(item.sum()),), axis + item.ndim - 1
            elif kind == "i":
                item = entry = self.between(-n, max(n - 1, 0))
            elif kind == "s":
                item = self.pick(
                    [
                        [0, None, 1],
                        [self.between(-n, n), self.pick([None, self.between(-n, n)]), self.pick([1, 2, -1, -2])],
                    ]
                )
                r = range(n)[item[0] : item[1]]
                valid &= item[2] > 0 or r.start <= r.stop
                r = r[:: item[2]]
                entry = slice(r.start, r.stop if r.stop >= 0 else None, r.step) if r else slice(0, 0)
            elif kind == "n":
                item, entry, axis = "newaxis", None, axis - 1
            elif not ellipsis:
                item, entry, ellipsis, axis = "ellipsis", ..., True, len(shape) - 1 - self.between(0, len(shape) - axis)
                rest = len(shape) - 1 - axis
                tail = [self.index(n, self.shrink(common)) for n in shape[len(shape) - rest :]]
                valid &= all(within(i, -n, n) for i, n in zip(tail[::-1], shape[::-1]))
                return [*items, item, *tail], (*key, entry, *tail), valid
            items.append(item)
            key.append(entry)
            axis += 1
        return items, (*key, ...), valid
