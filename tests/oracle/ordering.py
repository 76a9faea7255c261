"""The cases of sorting, searching, grouping and editing."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from drawing import (
    FLOATS,
    TYPES,
    UFUNCS,
    Array,
    Case,
    Draw,
    Shape,
    comparable,
    convert,
    ranks,
    require,
    rows,
    running,
    slices,
    strict,
    unsigned,
    update,
    within,
)
from indexing import (
    take,
)


def lanes(d: Draw) -> tuple[Array, int, str]:
    a = d.keys(d.shape(1, 3))
    return a, d.axis(a.ndim), d.pick(["ascending", "descending"])


def first(a: Array, axis: int, order: str, count: int) -> list[Array]:
    keys = comparable(a) if order == "ascending" else ranks(a, order)
    positions = np.argsort(keys, axis, stable=True)
    require(count <= a.shape[axis])
    positions = positions.take(np.arange(count), axis)
    return [np.take_along_axis(a, positions, axis), *unsigned(positions)]


def sort(d: Draw) -> Case:
    """`sorted` and `argsort`."""
    a, axis, order = lanes(d)
    return dict(a=a, axis=axis, order=order), lambda: first(a, axis, order, a.shape[axis])


def topk(d: Draw) -> Case:
    a, axis, order = lanes(d)
    n = a.shape[axis % a.ndim]
    count = d.pick([1, 2, d.between(0, n + 1)])
    return dict(a=a, axis=axis, order=order, count=count), lambda: first(a, axis, order, count)


def extreme(d: Draw) -> Case:
    """`argmin_axis` ("ascending") and `argmax_axis`."""
    a, axis, order = lanes(d)
    find = np.argmin if order == "ascending" else np.argmax
    return dict(a=a, axis=axis, order=order), lambda: unsigned(find(comparable(a), axis))


def argsort_slices(d: Draw) -> Case:
    a, axis, order = lanes(d)
    return dict(a=a, axis=axis, order=order), lambda: unsigned(np.lexsort(rows(ranks(a, order), axis).T[::-1]))


def known_and_queries(d: Draw, known: Shape) -> tuple[Array, Array]:
    queries = d.shape(0, 2)
    both = d.keys((math.prod(known) + math.prod(queries),))
    return both[: math.prod(known)].reshape(known), both[math.prod(known) :].reshape(queries)


def searchsorted(d: Draw) -> Case:
    (a, queries), side = known_and_queries(d, d.shape(1, 1)), d.pick(["left", "right"])
    a = a[np.argsort(comparable(a))]
    places = unsigned(np.searchsorted(comparable(a), comparable(queries), side))
    return dict(a=a, values=queries, side=side), lambda: places


def isin(d: Draw) -> Case:
    known, a = known_and_queries(d, d.shape(0, 2))
    return dict(a=a, values=known), lambda: np.isin(comparable(a), comparable(known))


def unique(d: Draw) -> Case:
    """The fields of `unique_all`, and then `unique`."""
    a = d.keys(d.shape(0, 3))
    _, firsts, inverse, counts = np.unique(comparable(a).ravel(), True, True, True)
    values = a.ravel()[firsts]
    return dict(a=a), lambda: [values, *unsigned(firsts, inverse.reshape(a.shape), counts), values]


def unique_slices(d: Draw) -> Case:
    a, axis, _ = lanes(d)

    def answer() -> list[Array]:
        _, firsts, inverse, counts = np.unique(rows(ranks(a), axis), True, True, True, axis=0)
        return [a.take(firsts, axis), *unsigned(firsts, inverse.ravel(), counts)]

    return dict(a=a, axis=axis), answer


def bincount(d: Draw) -> Case:
    a, count = d.index(d.pick([1, 5, 40]), d.shape(0, 3), negative=False), d.pick([0, 0, 3, 50])
    return dict(a=a, count=count), lambda: unsigned(np.bincount(a.ravel(), minlength=count))


def accumulate(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    axis = d.axis(a.ndim)
    reduce = d.pick(["min", "max"] if a.dtype.kind == "b" else [*UFUNCS, "sum"] + ["wide_sum"] * (a.dtype in FLOATS))
    if a.dtype.kind in "iu" and d.chance(0.8):
        a = d.rng.integers(-(a.dtype.kind == "i"), 3, a.shape).astype(a.dtype)
    return dict(a=a, axis=axis, reduce=reduce), lambda: running(a, axis, reduce)


def cumsum_cast(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    axis = d.axis(a.ndim)
    to = np.dtype(d.pick(["u1", "i8", "f2", "f4"]))
    return dict(a=a, axis=axis, to=to.name), lambda: running(convert(a, to), axis, "sum")


def grouping(d: Draw, count: int) -> tuple[Array, dict[str, Any], int, Callable[[], tuple[Array, Array]]]:
    """Labels or offsets, the other arguments, the number of slices, and the label and slice of each member."""
    constructor = d.pick(["new", "skipping", "from_offsets"])
    if constructor == "from_offsets":
        integers = np.cumsum([d.chance(0.05), *d.rng.integers(-d.chance(0.05), 4, count)], dtype=np.int64)
        n = max(int(integers[-1]), 0)
    else:
        n = d.pick([0, 1, 3, 5, 9, 40])
        integers = d.index(count + (constructor == "skipping"), (n,), negative=constructor == "skipping")
    slices = d.between(1, 9) if d.chance(0.4) else None
    readings = [] if slices is None else [(d.index(slices, d.spoil((n,)), negative=False), slices)]

    def members() -> tuple[Array, Array]:
        labels = integers.astype(int)
        if constructor == "from_offsets":
            require(labels[0] == 0 and (np.diff(labels) >= 0).all())
            labels = np.repeat(np.arange(count), np.diff(labels))
        kept = reads = np.flatnonzero((0 <= labels) & (labels < count))
        require(constructor == "skipping" or len(kept) == n)
        for source, bound in readings:
            require(len(source) == n)
            reads = strict(source, bound)[reads]
        return labels[kept], reads

    return integers, dict(constructor=constructor, count=count, readings=readings), slices or n, members


def groups(d: Draw) -> Case:
    """`order`, `offsets` and `counts`."""
    count = d.length()
    integers, arguments, _, members = grouping(d, count)

    def answer() -> list[Array]:
        labels, reads = members()
        counts = np.bincount(labels, minlength=count)
        return unsigned(reads[np.argsort(labels, stable=True)], np.cumsum([0, *counts]), counts)

    return dict(a=integers, **arguments), answer


def group_reduce(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    axis, shape = d.axis(a.ndim), list(a.shape)
    integers, arguments, shape[axis % a.ndim], members = grouping(d, a.shape[axis % a.ndim])
    values = d.values(() if d.chance(0.1) else d.shrink(tuple(shape), keep_rank=True), a.dtype)
    how = d.reduction(a.dtype)
    how["reduce"] = how["reduce"] or "max"

    def answer() -> Array:
        labels, reads = members()
        before = (slice(None),) * range(a.ndim)[axis]
        return update(a, (*before, labels), np.broadcast_to(values, shape)[(*before, reads)], **how)

    return dict(a=a, axis=axis, index=integers, values=values, **arguments, **how), answer


def segment_reduce(d: Draw) -> Case:
    shape, count, dtype = list(d.shape(1, 3)), d.length(), d.pick(TYPES)
    axis = d.axis(len(shape))
    integers, arguments, n, members = grouping(d, count)
    shape[axis % len(shape)] = n + d.chance(0.03)
    a, reduce = d.pick([d.values, d.keys])(tuple(shape), dtype), d.reduction(dtype)["reduce"] or "max"
    if dtype.kind in "iu" and d.chance(0.7):
        a = d.rng.integers(-(dtype.kind == "i"), 3, shape).astype(dtype)

    def total(terms: Array) -> Array:
        if len(terms) == 0:
            require(reduce in ("sum", "prod", "wide_sum"))
            return np.full(terms.shape[1:], reduce == "prod", dtype)
        if reduce in ("min", "max"):
            return best(terms, 0, "ascending" if reduce == "min" else "descending")
        if dtype.kind in "iu":
            return running(terms, 0, reduce)[-1]
        return update(np.zeros((1, *terms.shape[1:]), dtype), [0] * len(terms), terms, reduce, False)[0]

    def answer() -> Array:
        (labels, reads), terms = members(), np.moveaxis(a, axis, 0)
        require(len(terms) == n)
        totals = np.array([total(terms[reads[labels == group]]) for group in range(count)], dtype)
        return np.moveaxis(totals.reshape(count, *terms.shape[1:]), 0, axis)

    return dict(a=a, axis=axis, index=integers, reduce=reduce, **arguments), answer


def by_key(d: Draw) -> Case:
    """The keys, and the `order` and `counts` of their groups."""
    a = d.keys(d.shape(1, 1 + d.chance(0.1)))
    _, firsts, inverse, counts = np.unique(comparable(a).ravel(), True, True, True)
    return dict(a=a), lambda: require(a.ndim == 1) or [a[firsts], *unsigned(np.argsort(inverse, stable=True), counts)]


def unique_counts(d: Draw) -> Case:
    arguments, fields = unique(d)
    return arguments, lambda: [fields()[0], fields()[3]]


def unique_consecutive(d: Draw) -> Case:
    a = d.keys(d.shape(0, 3))
    offsets = np.flatnonzero(np.diff(ranks(a).ravel(), prepend=-1, append=-2))
    return dict(a=a), lambda: [a.ravel()[offsets[:-1]], *unsigned(np.diff(offsets), offsets)]


def sort_inplace(d: Draw) -> Case:
    arguments, both = sort(d)
    return arguments, lambda: both()[0]


def argsort_by(d: Draw) -> Case:
    arguments, both = sort(d)
    return arguments, lambda: both()[1]


def sorted_at(d: Draw) -> Case:
    a, axis, _ = lanes(d)
    n = a.shape[axis % a.ndim]
    index = d.index(n, tuple(d.length() for _ in range(d.between(0, 2))))

    def answer() -> Array:
        require(within(index, -n, n))
        return first(a, axis, "ascending", n)[0].take(index, axis)

    return dict(a=a, axis=axis, index=index), answer


def best(a: Array, axis: int, order: str) -> Array:
    """`min` or `max`, which leave open which zero or NaN they give."""
    find = np.argmin if order == "ascending" else np.argmax
    return np.take_along_axis(a, find(comparable(a), axis, keepdims=True), axis).squeeze(axis)


def extreme_values(d: Draw) -> Case:
    """`min_axis` ("ascending") and `max_axis`."""
    a, axis, order = lanes(d)
    return dict(a=a, axis=axis, order=order), lambda: best(a, axis, order)


def delete(d: Draw) -> Case:
    arguments, taken = take(d)
    a, axis, index = arguments.values()
    return arguments, lambda: require(taken() is not None) or np.delete(a, index.ravel(), axis)


def insert(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    axis, shape = d.axis(a.ndim), list(a.shape)
    n, shape[axis % a.ndim] = a.shape[axis % a.ndim], d.pick([0, 1, 2, 3, 9])
    index = d.rng.integers(-n - d.chance(0.1), n + 1 + d.chance(0.1), shape[axis % a.ndim])
    values = d.values(() if d.chance(0.1) else d.shrink(tuple(shape), keep_rank=True), a.dtype)

    def answer() -> Array:
        require(within(index, -n, n + 1))
        return np.insert(a, index, np.broadcast_to(values, shape), axis)

    return dict(a=a, axis=axis, index=index, values=values), answer


def unbind_array(d: Draw) -> Case:
    shape, count = list(d.shape()), d.pick([0, 1, 3, 3])
    axis = d.axis(len(shape))
    shape[axis % len(shape)] = count + d.chance(0.1)
    a = d.values(tuple(shape))
    return dict(a=a, axis=axis, count=count), lambda: require(a.shape[axis] == count) or slices(a, axis)


def cat_mixed(d: Draw) -> Case:
    shape, dtype = d.shape(1, 3), d.pick(TYPES)
    axis = d.axis(len(shape))
    before, after = shape[: axis % len(shape)], shape[axis % len(shape) + 1 :]
    shapes = [d.spoil(before + (d.length(),) * d.chance(0.6) + after) for _ in range(d.pick([1, 2, 3, 5]))]
    parts, rank = [d.values(own, dtype) for own in shapes], max(1, *map(len, shapes))

    def answer() -> Array:
        return np.concatenate([part if part.ndim == rank else np.expand_dims(part, axis) for part in parts], axis)

    return dict(parts=parts, axis=axis), answer


def sliding_windows(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    window = np.array([d.between(0, n + 1) if n < 9 and d.chance(0.2) else min(d.between(1, 3), n) for n in a.shape])
    step = d.rng.integers(1 - d.chance(0.1), 4, a.ndim)
    window, step = (np.asarray(lens.min()) if d.chance(0.2) else lens for lens in (window, step))

    def answer() -> Array:
        every = np.lib.stride_tricks.sliding_window_view(a, np.broadcast_to(window, a.ndim))
        return every[tuple(slice(None, None, n) for n in np.broadcast_to(step, a.ndim))]

    return dict(a=a, window=window, step=step), answer


def lane_flags(d: Draw) -> Case:
    """`count_axis`, `any_axis` and `all_axis`."""
    a = d.mask(d.shape())
    axis = d.axis(a.ndim)
    return dict(a=a, axis=axis), lambda: [*unsigned(np.count_nonzero(a, axis)), a.any(axis), a.all(axis)]


def ranges(d: Draw) -> Case:
    shape = d.shape(1, 1)
    starts, counts = (d.index(bound, d.shrink(shape), negative=False) for bound in (200, 12))

    def answer() -> list[Array]:
        pairs = [(int(start), int(count)) for start, count in np.broadcast(starts, counts)]
        require(all(min(pair) >= 0 for pair in pairs))
        return unsigned([at for start, count in pairs for at in range(start, start + count)])

    return dict(a=starts, index=counts), answer


def ravel_index(d: Draw) -> Case:
    shape, own = d.shape(), d.shape(0, 2)
    a = np.stack([d.index(n, own, negative=False) for n in shape], -1)

    def answer() -> list[Array]:
        return unsigned(np.ravel_multi_index(tuple(np.moveaxis(a, -1, 0)), shape) if a.size else np.zeros(own))

    return dict(a=a, shape=np.array(shape)), answer


def unravel_index(d: Draw) -> Case:
    shape = d.shape()
    a = d.index(math.prod(shape), d.shape(0, 2), negative=False)
    return dict(a=a, shape=np.array(shape)), lambda: unsigned(np.stack(np.unravel_index(a, shape), -1))
