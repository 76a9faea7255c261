"""The cases of indexing, masks, casts, joining and rearranging."""

from collections.abc import Callable
from typing import Any

import numpy as np
from drawing import (
    TYPES,
    Array,
    Case,
    Draw,
    convert,
    join,
    require,
    slices,
    strict,
    unsigned,
    update,
    within,
)


def index_get(d: Draw) -> Case:
    a = d.values(d.shape(0))
    index, key, valid = d.advanced(a.shape)
    return dict(a=a, index=index), lambda: require(valid) or a[key]


def index_put(d: Draw) -> Case:
    a = d.values(d.shape(0))
    index, key, valid = d.advanced(a.shape)
    try:
        shape = (1,) * d.chance(0.05) + d.shrink(a[key].shape)
    except IndexError:
        shape = ()
    values, how = d.values(shape, a.dtype), d.reduction(a.dtype)
    return dict(a=a, index=index, values=values, **how), lambda: require(valid) or update(a, key, values, **how)


def along(d: Draw) -> tuple[Array, int, Array, Callable[[], Any]]:
    a = d.values(d.shape())
    axis = d.axis(a.ndim)
    index = d.index(a.shape[axis % a.ndim], (d.pick([0, 1, 2, 3, 5, 9, 40]),), negative=False)
    return a, axis, index, lambda: (slice(None),) * range(a.ndim)[axis] + (strict(index, a.shape[axis]),)


def index_select(d: Draw) -> Case:
    a, axis, index, key = along(d)
    return dict(a=a, axis=axis, index=index), lambda: a[key()]


def index_reduce(d: Draw) -> Case:
    """Also `index_add` ("sum") and `index_copy` (null)."""
    a, axis, index, key = along(d)
    shape = list(a.shape)
    shape[axis % a.ndim] = len(index)
    values = d.values(() if d.chance(0.1) else d.shrink(tuple(shape), keep_rank=True), a.dtype)
    how = d.reduction(a.dtype)
    return dict(a=a, axis=axis, index=index, values=values, **how), lambda: update(a, key(), values, **how)


def elementwise(d: Draw) -> tuple[Array, int, Array, Callable[[], Any]]:
    a = d.values(d.shape())
    axis = d.axis(a.ndim)
    shape = [d.between(0, n) if d.chance(0.1) else n for n in a.shape]
    shape[axis % a.ndim] = d.between(0, 6)
    index = d.index(a.shape[axis % a.ndim], d.spoil(tuple(shape)), negative=False)

    def key() -> Any:
        grid = list(np.indices(index.shape))
        grid[axis] = strict(index, a.shape[axis])
        require(all(m <= n for k, (m, n) in enumerate(zip(index.shape, a.shape)) if k != axis % a.ndim))
        return tuple(grid)

    return a, axis, index, key


def gather(d: Draw) -> Case:
    a, axis, index, key = elementwise(d)
    return dict(a=a, axis=axis, index=index), lambda: a[key()]


def scatter_reduce(d: Draw) -> Case:
    """Also `scatter_add` ("sum") and `scatter` (null)."""
    a, axis, index, key = elementwise(d)
    values = d.values(() if d.chance(0.1) else d.shrink(index.shape, keep_rank=True), a.dtype)
    how = d.reduction(a.dtype)
    return dict(a=a, axis=axis, index=index, values=values, **how), lambda: update(a, key(), values, **how)


def take_along_axis(d: Draw) -> Case:
    shape = list(d.shape())
    a, axis = d.values(d.shrink(tuple(shape), keep_rank=True)), d.axis(len(shape))
    n, shape[axis % a.ndim] = a.shape[axis % a.ndim], d.between(0, 6)
    index = d.index(n, d.shrink(tuple(shape), keep_rank=True))
    return dict(
        a=a, axis=axis, index=index
    ), lambda: require(within(index, -n, n)) or np.take_along_axis(a, index, axis)


def compress(d: Draw) -> Case:
    a = d.values(d.shape())
    axis = d.axis(a.ndim)
    mask = d.mask(d.spoil((a.shape[axis % a.ndim],)))
    return dict(a=a, axis=axis, mask=mask), lambda: require(len(mask) == a.shape[axis]) or np.compress(mask, a, axis)


def masked_select(d: Draw) -> Case:
    shape = d.shape(0)
    a, mask = d.values(d.shrink(shape)), d.mask(d.shrink(shape))
    return dict(a=a, mask=mask), lambda: np.ndarray.__getitem__(*np.broadcast_arrays(a, mask))


def masked_fill(d: Draw) -> Case:
    a = d.values(d.shape(0))
    mask, value = d.mask(d.shrink(a.shape)), d.values((), a.dtype)
    return dict(a=a, mask=mask, values=value), lambda: np.where(np.broadcast_to(mask, a.shape), value, a)


def masked_scatter(d: Draw) -> Case:
    a = d.values(d.shape(0))
    mask = d.mask(d.shrink(a.shape))
    count = int(mask.sum()) * a.size // max(mask.size, 1)
    source = d.values(d.spoil((2, count // 2) if count % 2 == 0 else (count,)), a.dtype)

    def answer() -> Array:
        full = np.broadcast_to(mask, a.shape)
        require(full.sum() == source.size)
        return update(a, full, source.ravel(), None, True)

    return dict(a=a, mask=mask, values=source), answer


def argwhere(d: Draw) -> Case:
    a = d.mask(d.shape(0))
    return dict(a=a), lambda: np.argwhere(a).astype(np.uint64)


def if_else(d: Draw) -> Case:
    shape = d.shape(0)
    a, mask = d.values(d.shrink(shape)), d.mask(d.shrink(shape))
    other = d.values(d.shrink(shape), a.dtype)
    return dict(a=a, mask=mask, values=other), lambda: np.where(mask, a, other)


def cast(d: Draw) -> Case:
    a, to = d.values(d.shape(0)), d.pick(TYPES)
    return dict(a=a, to=to.name), lambda: convert(a, to)


def unbind(d: Draw) -> Case:
    a = d.values(d.shape(0))
    axis = d.axis(a.ndim)
    return dict(a=a, axis=axis), lambda: slices(a, axis)


def unbind_cast(d: Draw) -> Case:
    a, to = d.values(d.shape(0)), d.pick(TYPES)
    axis = d.axis(a.ndim)
    return dict(a=a, axis=axis, to=to.name), lambda: slices(convert(a, to), axis)


def parts_of(d: Draw, dtype: np.dtype | None) -> tuple[list[Array], int]:
    shape = list(d.shape())
    axis, parts = d.axis(len(shape)), []
    for _ in range(d.pick([1, 2, 2, 3, 4, 5, 18])):
        shape[axis % len(shape)] = d.length()
        parts.append(d.values((0,) if d.chance(0.05) else d.spoil(tuple(shape)), dtype))
    return parts, axis


def cat(d: Draw) -> Case:
    parts, axis = parts_of(d, d.pick(TYPES))
    return dict(parts=parts, axis=axis), lambda: join(parts, axis)


def cat_cast(d: Draw) -> Case:
    (parts, axis), to = parts_of(d, None), d.pick(TYPES)
    return dict(parts=parts, axis=axis, to=to.name), lambda: join([convert(p, to) for p in parts], axis)


def stack(d: Draw) -> Case:
    shape, dtype = d.shape(0, 3), d.pick(TYPES)
    parts, axis = [d.values(d.spoil(shape), dtype) for _ in range(d.between(1, 5))], d.axis(len(shape) + 1)
    return dict(parts=parts, axis=axis), lambda: np.stack(parts, axis)


def stack_padded(d: Draw) -> Case:
    rank, fill, at = d.between(1, 3), d.values(()), d.pick(["start", "end"])
    parts = [d.values(tuple(d.length() for _ in range(rank)), fill.dtype) for _ in range(d.between(1, 5))]
    out = np.full((len(parts), *np.max([p.shape for p in parts], 0)), fill)
    for slot, part in zip(out, parts):
        slot[tuple(slice(n) if at == "end" else slice(m - n, m) for n, m in zip(part.shape, slot.shape))] = part
    return dict(parts=parts, at=at, values=fill), lambda: out


def split_sizes(d: Draw) -> Case:
    a = d.values(d.shape())
    axis = d.axis(a.ndim)
    n = a.shape[axis % a.ndim]
    cuts = sorted(d.between(0, n) for _ in range(d.between(0, 3)))
    sizes = d.spoil(tuple(np.diff([0, *cuts, n]).tolist()))
    return dict(a=a, axis=axis, sizes=sizes), lambda: require(sum(sizes) == a.shape[axis]) or np.split(a, cuts, axis)


def split_even(d: Draw) -> Case:
    a, count = d.values(d.shape()), d.between(0, 6)
    axis = d.axis(a.ndim)
    return dict(a=a, axis=axis, count=count), lambda: np.array_split(a, count, axis)


def repeat_interleave(d: Draw) -> Case:
    a = d.values(d.shape())
    axis = d.axis(a.ndim)
    counts = d.rng.integers(-d.chance(0.05), 5, d.spoil((d.pick([1, a.shape[axis % a.ndim]]),)))
    return dict(a=a, axis=axis, index=counts), lambda: require((counts >= 0).all()) or np.repeat(a, counts, axis)


def tile(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    sizes = [d.length() for _ in a.shape]
    return dict(a=a, sizes=sizes), lambda: np.tile(a, sizes)


def roll(d: Draw) -> Case:
    a, shift = d.values(d.shape()), d.between(-9, 9)
    axis = d.axis(a.ndim)
    return dict(a=a, axis=axis, shift=shift), lambda: np.roll(a, shift, axis)


def pad(d: Draw) -> Case:
    a, mode = d.values(d.shape(1, 3)), d.pick(["constant", "edge", "reflect", "symmetric", "wrap"])
    widths, fill = [(d.pick([0, 0, 1, 2, 7]), d.pick([0, 0, 1, 2, 7])) for _ in a.shape], d.values((), a.dtype)
    slots = np.arange(1, a.size + 1).reshape(a.shape)  # padding with 0 picks `fill`
    return dict(a=a, widths=widths, mode=mode, values=fill), lambda: np.append(fill, a)[np.pad(slots, widths, mode)]


def roll_axes(d: Draw) -> Case:
    a = d.values(d.shape())
    shifts = [d.between(-9, 9) for _ in range(a.ndim + d.chance(0.05))]
    return dict(a=a, shifts=shifts), lambda: np.roll(a, shifts, range(len(shifts)))


def flatnonzero(d: Draw) -> Case:
    a = d.mask(d.shape(0))
    return dict(a=a), lambda: unsigned(np.flatnonzero(a))


def take(d: Draw) -> Case:
    a = d.values(d.shape(1, 3))
    axis = d.axis(a.ndim)
    n = a.shape[axis % a.ndim]
    index = d.index(n, tuple(d.length() for _ in range(d.between(0, 2))))
    return dict(a=a, axis=axis, index=index), lambda: require(within(index, -n, n)) or np.take(a, index, axis)


def take_padded(d: Draw) -> Case:
    a, mode = d.values(d.shape(1, 3)), d.pick(["constant", "edge", "reflect", "symmetric", "wrap"])
    axis, fill = d.axis(a.ndim), d.values((), a.dtype)
    n = a.shape[axis % a.ndim]
    index = d.index(3 * n + 2, tuple(d.length() for _ in range(d.between(0, 2))))

    def answer() -> Array:
        width = 3 * n + 256
        sources = np.pad(np.arange(1, n + 1), width, mode)[index.astype(int) + width]  # padding with 0 picks `fill`
        return np.take(np.insert(a, 0, fill, axis), sources, axis)

    return dict(a=a, axis=axis, index=index, mode=mode, values=fill), answer


def put_along_axis(d: Draw) -> Case:
    arguments, taken = take_along_axis(d)
    a, axis, index = arguments.values()
    values = d.values(d.shrink(index.shape), a.dtype)

    def answer() -> Array:
        out = a.copy()
        np.put_along_axis(out, index, np.broadcast_to(values, taken().shape).copy(), axis)
        return out

    return dict(**arguments, values=values), answer
