"""Random calls of the sets `indexing`, `ordering` and `grouping`, which the headline figure leaves out.

The first NumPy spelling gives the right answer. Later ones may be quicker for breaking ties as they like.
"""

from typing import Any

import numpy as np
import scipy.sparse
from calls import ANY, REAL, SUMMED, Array, Call, Draw, along, elementwise


def take(d: Draw) -> Call:
    table = d.values((d.pick([256, 50_000], "rows"), *d.pick([(), (3,), (64,), (768,)], "row")), d.dtype())
    count = max(8, d.size // table[0].size)
    return Call(dict(a=table, i=d.index(len(table), 8, count // 8)), "a, 0, i", ["a.take(i, 0)", "a[i]"], ["a[i]"])


def take_padded(d: Draw) -> Call:
    names = along(d, ANY, narrow=False)
    mode = d.pick(["wrap", "edge"], "mode")
    return Call(names, f"a, k, i - 1, {mode!r}", [f"a.take(i - 1, k, mode={mode.replace('edge', 'clip')!r})"], [])


def put_along_axis(d: Draw) -> Call:
    return Call(elementwise(d, ANY), "a, k, i, v", ["np.put_along_axis(a, i, v, k)"], ["a.scatter_(k, i, v)"], True)


def flatnonzero(d: Draw) -> Call:
    return Call(dict(m=d.mask(d.shape())), "m", ["np.flatnonzero(m)"], ["m.view(-1).nonzero()"])


def roll_axes(d: Draw) -> Call:
    a = d.array(least_rank=2)
    names = dict(a=a, n=tuple(n // 2 for n in a.shape), axes=tuple(range(a.ndim)))
    return Call(names, "a, n", ["np.roll(a, n, axes)"], ["a.roll(n, axes)"])


def keys(d: Draw, *shape: int, types: list[str] = REAL) -> Array:
    """Values to put in order: all different, or drawn from a few, or nearly in order already."""
    shape = shape or d.shape(size=d.size // 4)
    dtype = d.dtype(types)
    pattern = d.pick(["distinct", "distinct", "few", "nearly sorted"], "keys")
    plain = d.rng.integers(0, d.pick([10, 2000]) if pattern == "few" else 1 << 30, shape)
    if pattern == "nearly sorted":
        plain = np.where(d.rng.random(shape) < 0.01, plain, np.sort(plain, None).reshape(shape))
    return (plain / plain.max() - 0.5 if dtype.kind == "f" else plain).astype(dtype)


def lanes(d: Draw) -> dict[str, Any]:
    a = keys(d)
    return dict(a=a, k=d.pick([0, a.ndim - 1, a.ndim - 1], "axis"))


def sort(d: Draw) -> Call:
    # With AVX-512, NumPy 2.4's default sort can leave `float16` out of order.
    return Call(lanes(d), "a, k, False", ["np.sort(a, k, stable=True)", "np.sort(a, k)"], ["a.sort(k)[0]"])


def argsort(d: Draw) -> Call:
    return Call(lanes(d), "a, k, False", ["np.argsort(a, k, stable=True)", "np.argsort(a, k)"], ["a.argsort(k)"])


def argsort_slices(d: Draw) -> Call:
    a = keys(d, d.size // 16, d.pick([2, 3, 4], "width"))
    return Call(dict(a=a), "a, 0, False", ["np.lexsort(a.T[::-1])"], [])


def topk(d: Draw) -> Call:
    width = d.pick([8, 64, 1000, 50_000], "width")
    a = keys(d, max(1, d.size // width), width)
    n = d.pick([n for n in (2, 5, 50) if n < width], "k")
    right = "(np.take_along_axis(a, i := np.argsort(a, 1, stable=True)[:, :n], 1), i)"
    numpy = [right, "np.argpartition(a, n, 1)[:, :n]"]
    return Call(dict(a=a, n=n), "a, 1, False, n", numpy, ["a.topk(n, 1, largest=False)"])


def argmax(d: Draw) -> Call:
    return Call(lanes(d), "a, k", ["a.argmax(k)"], ["a.argmax(k)", "a.max(k)"])


def searchsorted(d: Draw) -> Call:
    edges = d.pick([10, 256, 10_000, 1_000_000], "edges")
    both = keys(d, edges + d.size // 8)
    names = dict(a=np.sort(d.rng.choice(both, edges)), q=both[edges:])
    return Call(names, "a, q, False", ["np.searchsorted(a, q)"], ["torch.searchsorted(a, q)"])


def isin(d: Draw) -> Call:
    a = keys(d, d.size // 8)
    names = dict(a=a, s=d.rng.choice(a, d.pick([3, 100, 20_000], "set")))
    return Call(names, "a, s", ["np.isin(a, s)"], ["torch.isin(a, s)"])


def unique(d: Draw) -> Call:
    # The first spelling is the judge. It alone takes the stable sort, for the reason that `sort` gives.
    numpy = ["np.unique(a, return_index=True)[0]", "np.unique(a)", "np.unique_counts(a)[0]"]
    return Call(dict(a=keys(d, d.size // 4)), "a", numpy, ["a.unique()"])


def unique_all(d: Draw) -> Call:
    torch = ["a.unique(return_inverse=True, return_counts=True)"]
    return Call(dict(a=keys(d, d.size // 4)), "a", ["np.unique_all(a)"], torch)


def unique_slices(d: Draw) -> Call:
    a = d.rng.integers(0, d.pick([8, 200], "levels"), (d.size // 32, d.pick([2, 3], "width"))).astype(d.dtype(REAL))
    return Call(dict(a=a), "a, 0", ["np.unique(a, True, True, True, 0)"], [])


def bincount(d: Draw) -> Call:
    return Call(dict(i=d.index(d.pick([10, 256, 100_000], "bins"), d.size)), "i", ["np.bincount(i)"], ["i.bincount()"])


def cumsum(d: Draw) -> Call:
    a = d.array(REAL)
    k = d.axis(a.shape)
    if a.dtype.kind in "iu":
        # A total that overflows is an error, so each lane turns to zeros before it would.
        a[np.cumsum(a, k) > np.iinfo(a.dtype).max] = 0
    return Call(dict(a=a, k=k), "a, k", ["np.cumsum(a, k, a.dtype)"], ["a.cumsum(k, dtype=a.dtype)"])


def sparse(i: Array, j: Array, shape: tuple[int, int], dtype: np.dtype) -> Any:
    """SciPy's way to prepare a fixed index, with an entry for each pair. It has no 16-bit floats."""
    order = np.argsort(i, stable=True)
    starts = np.searchsorted(i[order], np.arange(shape[0] + 1))
    return scipy.sparse.csr_array((np.ones(len(i), np.promote_types(dtype, "f4")), j[order], starts), shape)


def grouped(d: Draw, types: list[str]) -> dict[str, Any]:
    row = d.pick([(), (3,), (16,), (64,), (256,)], "row")
    dtype = d.dtype(types)
    count = max(64, d.size // int(np.prod(row)))
    a = d.values((max(2, count // d.pick([2, 10, 1000], "group_size")), *row), dtype)
    i = d.index(len(a), count)
    spread = np.broadcast_to(i.reshape(-1, *[1] * len(row)), (count, *row))
    return dict(a=a, i=i, spread=spread, v=d.values(spread.shape, dtype))


def group_sum(d: Draw) -> Call:
    names = grouped(d, SUMMED)
    a = names["a"]
    i = names["i"]
    names |= dict(s=sparse(i, np.arange(len(i)), (len(a), len(i)), a.dtype))
    numpy = ["np.add.at(a, i, v)", "np.add(a, s @ v, out=a, casting='unsafe')"]
    torch = ["a.index_add_(0, i, v)", "a.scatter_add_(0, spread, v)"]
    return Call(names, "a, 0, g, v", numpy, torch, writes=True, groups="i, len(a)")


def gather_sum(d: Draw) -> Call:
    names = grouped(d, ["float32", "float32", "float64"])
    a = names["a"]
    i = names["i"]
    j = d.rng.integers(0, len(a), len(i))
    order = np.argsort(i, stable=True)
    names |= dict(j=j, x=d.values(a.shape, a.dtype), s=sparse(i, j, (len(a), len(a)), a.dtype))
    names |= dict(bags=j[order], starts=np.searchsorted(i[order], np.arange(len(a))))
    bag = "a.add_(torch.nn.functional.embedding_bag(bags, x.view(len(x), -1), starts, mode='sum').view(a.shape))"
    torch = ["a.index_add_(0, i, x.index_select(0, j))", bag]
    numpy = ["np.add.at(a, i, x[j])", "np.add(a, s @ x, out=a)"]
    return Call(names, "a, 0, g, x", numpy, torch, writes=True, groups="i, len(a), j, len(a)")


INDEXING = [take, take_padded, put_along_axis, flatnonzero, roll_axes]
ORDERING = [sort, argsort, argsort_slices, topk, argmax, searchsorted, isin, unique, unique_all, unique_slices]
ORDERING += [bincount, cumsum]
GROUPING = [group_sum, gather_sum]
