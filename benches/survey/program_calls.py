"""Random calls of the set `programs`, which the headline figure leaves out: the small steps between the large ones.

The first NumPy spelling gives the right answer. Later ones may be quicker for adding or breaking ties in another
order, checking no bounds, or giving less. `ranges` and `cat_mixed`, which is `cat![...]`, have no `par_` form.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from calls import Array, Call, Draw, Shape, resized
from more_calls import keys, sparse

# The bridge has this set for these types alone.
TYPES = ["float32"] * 3 + ["int64", "int64", "uint8"]


def laid_out(d: Draw, values: Array) -> Array:
    """The same values in a random layout."""
    a = d.values(values.shape, values.dtype, d.layout(values.shape))
    a[...] = values
    return a


def unique_consecutive(d: Draw) -> Call:
    run = d.pick([1, 3, 40, 1000], "run")
    values = d.values((d.size // run,), d.dtype(TYPES))
    a = laid_out(d, values.repeat(d.rng.geometric(1 / run, len(values))))
    numpy = "(a[(o := np.flatnonzero(np.concatenate([[True], a[1:] != a[:-1], [True]])))[:-1]], np.diff(o), o)"
    return Call(dict(a=a), "a", [numpy], ["a.unique_consecutive(return_counts=True)"])


def unique_counts(d: Draw) -> Call:
    a = keys(d, d.size // 4, types=TYPES)
    numpy = ["np.unique_counts(a)"] + ["(v := np.flatnonzero(n := np.bincount(a)), n[v])"] * (a.dtype == np.uint8)
    return Call(dict(a=a), "a", numpy, ["a.unique(return_counts=True)"])


def ranges(d: Draw) -> Call:
    length = d.pick([2, 8, 100, 5000], "length")
    n = d.rng.integers(0, 2 * length + 1, max(2, d.size // 2 // length))
    s = d.index(d.size, len(n))
    numpy = ["np.add(r := np.repeat(s - n.cumsum() + n, n), np.arange(len(r)), out=r)"]
    numpy += ["np.concatenate([np.arange(x, x + y) for x, y in zip(s.tolist(), n.tolist())])"] * (length >= 100)
    torch = ["(r := (s - n.cumsum(0) + n).repeat_interleave(n)).add_(torch.arange(len(r)))"]
    return Call(dict(s=s, n=n), "s, n", numpy, torch)


def by_key(d: Draw) -> Call:
    """Each side gives the keys, the positions in the order of their groups, and the size of each group."""

    def from_order(a: Array, order: Array) -> tuple[Array, Array, Array]:
        ordered = a[order]
        offsets = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        return ordered[offsets[:-1]], order, np.diff(offsets)

    names = dict(a=keys(d, d.size // 4, types=TYPES), from_order=from_order)
    numpy = ["from_order(a, np.argsort(a, stable=True))", "from_order(a, np.argsort(a))"]
    torch = ["((u := (s := a.sort(stable=True))[0].unique_consecutive(return_counts=True))[0], s[1], u[1])"]
    return Call(names, "a", numpy, torch)


def segment_reduce(d: Draw) -> Call:
    """No group is empty. The peers get their order and offsets off the clock, as the crate does its groups."""
    how = d.pick(["sum", "max"], "how")
    row = d.pick([(), (3,), (16,), (64,), (256,)], "row")
    shape = (max(64, d.size // math.prod(row)), *row)
    a = d.values(shape, d.dtype([name for name in TYPES if how == "max" or name != "uint8"]), d.layout(shape))
    labels = d.index(max(2, len(a) // d.pick([2, 10, 1000], "group_size")), len(a))
    _, i, counts = np.unique(labels, return_inverse=True, return_counts=True)
    is_sorted = d.pick([True, False], "contiguous") or d.notes["index"] == "sorted"
    if is_sorted:
        i.sort()
    offsets = np.concatenate([[0], counts.cumsum()])
    names: dict[str, Any] = dict(a=a, i=i, n=len(counts), out=(len(counts), *row), order=np.argsort(i, stable=True))
    names |= dict(offsets=offsets, starts=offsets[:-1], spread=np.broadcast_to(i.reshape(-1, *[1] * len(row)), shape))

    # `at` goes in index order, as the crate does. `reduceat` may add in pairs.
    ufunc, least = ("np.add", 0) if how == "sum" else ("np.maximum", a.min())
    numpy = [f"({ufunc}.at(r := np.full(out, {least}, a.dtype), i, a), r)[1]"]
    numpy += [f"{ufunc}.reduceat({'a' if is_sorted else 'a.take(order, 0)'}, starts)"]
    torch = [f"torch.segment_reduce({'a' if is_sorted else 'a.index_select(0, order)'}, {how!r}, offsets=offsets)"]
    torch += [f"torch.nn.functional.embedding_bag(order, a.reshape(len(a), -1), starts, mode={how!r}).view(out)"]
    if how == "sum":
        names["s"] = sparse(i, np.arange(len(i)), (len(counts), len(i)), a.dtype).astype(a.dtype)
        numpy += ["s @ a"] + ["np.bincount(i, a).astype(a.dtype)"] * (a.ndim == 1)
        torch += ["a.new_zeros(out).index_add_(0, i, a)", "a.new_zeros(out).scatter_add_(0, spread, a)"]
    else:
        torch += [f"a.new_full(out, {least}).scatter_reduce_(0, spread, a, 'amax')"]
    return Call(names, f"a, 0, g, {how!r}", numpy, torch, groups="i, n")


def edit(d: Draw) -> dict[str, Any]:
    """An array, and from one position to half as many as one of its axes has."""
    a = d.array(TYPES)
    k = d.axis(a.shape)
    d.notes["count"] = count = d.spread(1, a.shape[k] // 2)
    return dict(a=a, k=k, i=d.index(a.shape[k], count), before=(slice(None),) * k)


def delete(d: Draw) -> Call:
    numpy = ["np.delete(a, i, k)", "a.take(np.delete(np.arange(a.shape[k]), i), k)"]
    kept = "torch.ones(a.shape[k], dtype=torch.bool).index_fill_(0, i, False)"
    return Call(edit(d), "a, k, i", numpy, [f"a[(*before, {kept})]", f"a.index_select(k, {kept}.nonzero()[:, 0])"])


def insert(d: Draw) -> Call:
    names = edit(d)
    a = names["a"]
    slices = resized(a.shape, names["k"], len(names["i"]))
    names["v"] = d.values(d.pick([slices, slices, ()], "values"), a.dtype)
    return Call(names, "a, k, i, v", ["np.insert(a, i, v, k)"], [])


def cat_mixed(d: Draw) -> Call:
    """Appends a scalar to a vector, a row or a column to a matrix, and so on."""
    a = d.array(TYPES)
    k = d.axis(a.shape)
    names = dict(a=a, k=k, b=d.values((*a.shape[:k], *a.shape[k + 1 :]), a.dtype))
    numpy = ["np.concatenate([a, np.expand_dims(b, k)], k)"]
    return Call(names, "a, k, b", numpy, ["torch.cat([a, b.unsqueeze(k)], k)"])


def lanes(d: Draw) -> dict[str, Any]:
    a = laid_out(d, keys(d, types=TYPES))
    return dict(a=a, k=d.pick([0, a.ndim - 1, a.ndim - 1], "axis"))


def sorted_at(d: Draw) -> Call:
    names = lanes(d)
    shares = d.pick([(0.5,), (0.5,), (0.99,), (0.01, 0.99), (0.25, 0.5, 0.75)], "quantiles")
    ranks = [round(share * (names["a"].shape[names["k"]] - 1)) for share in shares]
    numpy = ["np.partition(a, r, k).take(r, k)", "np.sort(a, k).take(r, k)"]
    torch = [f"torch.stack([a.kthvalue(rank + 1, k)[0] for rank in {ranks}], k)", "a.sort(k)[0].index_select(k, r)"]
    return Call(names | dict(r=np.array(ranks)), "a, k, r", numpy, torch)


def in_place(a: Array, k: int, numpy: list[str], torch: list[str]) -> Call:
    """Every side first gets the values back by the same copy, which is timed too and so draws the ratio towards 1."""
    names = dict(a=a, k=k, refill=partial(np.copyto, a, a.copy("K")))
    return Call(names, "a, k", numpy, torch, writes=True, first="refill()")


def sort_inplace(d: Draw) -> Call:
    return in_place(**lanes(d), numpy=["a.sort(k, stable=True)", "a.sort(k)"], torch=["a.copy_(a.sort(k)[0])"])


def cumsum_inplace(d: Draw) -> Call:
    a = d.array(TYPES)
    k = d.axis(a.shape)
    if a.dtype.kind in "iu":
        # A total that overflows is an error, so each lane turns to zeros before it would.
        a[np.cumsum(a, k) > np.iinfo(a.dtype).max] = 0
    return in_place(a, k, ["np.cumsum(a, k, a.dtype, a)"], ["a.cumsum_(k)"])


def extreme(d: Draw, name: str) -> Call:
    a = d.array(TYPES)
    return Call(dict(a=a, k=d.axis(a.shape)), "a, k", [f"a.{name}(k)"], [f"a.a{name}(k)", f"a.{name}(k)[0]"])


def max_axis(d: Draw) -> Call:
    return extreme(d, "max")


def min_axis(d: Draw) -> Call:
    return extreme(d, "min")


def flags(d: Draw, sought: bool = True) -> dict[str, Any]:
    """One mask in three has next to none of the flags that would settle a lane early, as in a search for NaN."""
    shape = d.shape()
    m = d.rng.random(shape, np.float32) < 1e-6 if d.pick([False, False, True], "rare") else d.mask(shape)
    return dict(m=laid_out(d, m == sought), k=d.axis(shape))


def any_axis(d: Draw) -> Call:
    return Call(flags(d), "m, k", ["m.any(k)"], ["m.any(k)", "m.view(torch.uint8).amax(k).view(torch.bool)"])


def all_axis(d: Draw) -> Call:
    return Call(flags(d, False), "m, k", ["m.all(k)"], ["m.all(k)", "m.view(torch.uint8).amin(k).view(torch.bool)"])


def count_axis(d: Draw) -> Call:
    names = flags(d)
    numpy = ["np.count_nonzero(m, k)", "m.sum(k)"] + ["np.count_nonzero(m)"] * (names["m"].ndim == 1)
    return Call(names, "m, k", numpy, ["m.count_nonzero(k)", "m.sum(k)"])


def cells(d: Draw) -> tuple[Shape, Array]:
    """The shape of a grid, and row-major positions in it."""
    shape = d.shape(least_rank=2)
    return shape, d.index(math.prod(shape), d.size // 4)


def ravel_index(d: Draw) -> Call:
    shape, i = cells(d)
    c = laid_out(d, np.stack(np.unravel_index(i, shape), -1))
    steps = [math.prod(shape[k + 1 :]) for k in range(len(shape))]
    by_hand = " + ".join(f"c[:, {k}]" + f" * {step}" * (step > 1) for k, step in enumerate(steps))
    names = dict(c=c, shape=shape, lengths=np.array(shape), steps=np.array(steps))
    return Call(names, "c, lengths", ["np.ravel_multi_index(c.T, shape)", "c @ steps", by_hand], ["c @ steps", by_hand])


def unravel_index(d: Draw) -> Call:
    shape, i = cells(d)
    # NumPy's tuple has the columns of one row-major array, so it does the same work with no `stack`.
    numpy = ["np.stack(np.unravel_index(i, shape), -1)", "np.unravel_index(i, shape)"]
    numpy += ["np.stack(np.divmod(i, shape[1]), -1)"] * (len(shape) == 2)
    torch = ["torch.stack(torch.unravel_index(i, shape), -1)"]
    return Call(dict(i=i, shape=shape, lengths=np.array(shape)), "i, lengths", numpy, torch)


PROGRAMS = [unique_consecutive, unique_counts, ranges, by_key, segment_reduce, delete, insert, cat_mixed, sorted_at]
PROGRAMS += [sort_inplace, max_axis, min_axis, cumsum_inplace, any_axis, all_axis, count_axis, ravel_index]
PROGRAMS += [unravel_index]
