"""Random calls as users make them: their shapes, element types, memory layouts, index patterns and masks.

Each operator is a function from a `Draw` to a `Call`. Every side does the same work, so a new array is row-major.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray
Shape = tuple[int, ...]

REAL = ["float32"] * 5 + ["float64"] * 3 + ["uint8", "uint8", "float16", "int64"]
ANY = [*REAL, "complex64", "complex128"]
SUMMED = [name for name in ANY if name != "uint8"]


@dataclass
class Call:
    """`ours` lists the bridge's arguments. A call that `writes` does so to `a`; the others are expressions.

    `groups` lists the arguments from which the bridge prepares `g`, before anything is timed.
    `first` is a statement that every side runs at the start of each call, on the clock.
    """

    names: dict[str, Any]
    ours: str
    numpy: list[str]
    torch: list[str]
    writes: bool = False
    groups: str = ""
    first: str = ""


class Draw:
    """Seeded choices, each noted so that a slow call can be read off its line."""

    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.notes: dict[str, Any] = {}
        self.size = self.spread(2e4, 8e6)

    def spread(self, low: float, high: float) -> int:
        return round(math.exp(self.rng.uniform(math.log(low), math.log(max(low, high)))))

    def pick(self, options: Any, note: str = "") -> Any:
        choice = options[self.rng.integers(len(options))]
        if note:
            self.notes[note] = choice
        return choice

    def dtype(self, options: list[str] = ANY) -> np.dtype:
        return np.dtype(self.pick(options, "type"))

    def shape(self, least_rank: int = 1, size: int = 0) -> Shape:
        n = size or self.size
        side = max(2, round(n**0.5))
        cube = max(2, round(n ** (1 / 3)))
        tile = min(self.pick([7, 14, 28, 32, 64, 224]), max(2, side // 4))
        tails: list[Shape] = [
            (),
            (),
            (self.pick([2, 3, 3, 4, 6, 9]),),  # points
            (self.pick([10, 16, 32, 50, 64, 128, 300, 768]),),  # features
            (self.pick([16, 64, 100]),),
            (side,),  # a matrix
            (cube, cube),  # a volume
            (side // 2, self.pick([3, 4])),  # an image
            (self.pick([3, 16, 64]), tile, tile),  # a batch of feature maps
            (self.pick([8, 12]), tile, 64),  # attention heads
        ]
        tail = self.pick([tail for tail in tails if len(tail) + 1 >= least_rank])
        self.notes["shape"] = shape = (max(2, n // math.prod(tail)), *tail)
        return shape

    def axis(self, shape: Shape) -> int:
        return int(self.pick([0, 0, len(shape) - 1, self.rng.integers(len(shape))], "axis"))

    def layout(self, shape: Shape) -> str:
        views = ["column-major", "cropped", "last-axis-first"] if len(shape) > 1 else ["stepped"]
        return str(self.pick(["row-major"] * 3 * len(views) + views, "layout"))

    def values(self, shape: Shape, dtype: np.dtype, layout: str = "row-major") -> Array:
        if layout == "column-major":
            return self.values(shape[::-1], dtype).T
        if layout == "last-axis-first":
            return np.moveaxis(self.values((shape[-1], *shape[:-1]), dtype), 0, -1)
        if layout == "cropped":
            return self.values((*shape[:-1], shape[-1] + 2), dtype)[..., 1:-1]
        if layout == "stepped":
            return self.values((*shape, 2), dtype)[..., 0]
        plain = self.rng.random(shape, np.float32)
        return np.asarray(plain * 200 if dtype.kind in "iu" else plain - 0.5).astype(dtype)

    def array(self, types: list[str] = ANY, least_rank: int = 1) -> Array:
        shape = self.shape(least_rank)
        return self.values(shape, self.dtype(types), self.layout(shape))

    def index(self, bound: int, *shape: int, narrow: bool = False) -> Array:
        pattern = self.pick(["uniform", "uniform", "sorted", "skewed"], "index")
        index = self.rng.integers(0, bound, shape)
        if pattern == "skewed":
            index = self.rng.permutation(bound)[(bound ** self.rng.random(shape)).astype(np.int64) - 1]
        if pattern == "sorted":
            index.sort(axis=-1)
        return index.astype(self.pick(["int64", "int64", "int32"]) if narrow else "int64")

    def count(self, shape: Shape, axis: int) -> int:
        """How many indices for an axis, such that about a tenth to four times the array moves."""
        most = min(4 * shape[axis], 12_000_000 * shape[axis] // math.prod(shape))
        self.notes["count"] = count = self.spread(max(1, shape[axis] / 10), most)
        return count

    def mask(self, shape: Shape) -> Array:
        density = self.pick([0.01, 0.1, 0.5, 0.5, 0.9], "density")
        run = self.pick([1, 1, 40], "run")
        size = math.prod(shape)
        run = run if size > 100 * run else 1
        flags = self.rng.random(size // run + 1, np.float32) < density
        flags[0] = True
        return np.repeat(flags, run)[:size].reshape(shape)


def resized(shape: Shape, axis: int, length: int) -> Shape:
    return (*shape[:axis], length, *shape[axis + 1 :])


def along(d: Draw, types: list[str], narrow: bool = True) -> dict[str, Any]:
    """An array, a list of indices for one of its axes, and values for them."""
    a = d.array(types)
    k = d.axis(a.shape)
    i = d.index(a.shape[k], d.count(a.shape, k), narrow=narrow)
    spread = np.broadcast_to(i.astype(np.int64).reshape(resized((1,) * a.ndim, k, -1)), resized(a.shape, k, len(i)))
    return dict(a=a, k=k, i=i, spread=spread, v=d.values(spread.shape, a.dtype), before=(slice(None),) * k)


def masked_select(d: Draw) -> Call:
    a = d.array()
    m = d.mask(a.shape[d.pick([0, 0, 0, int(a.ndim > 2)], "broadcast") :])
    numpy = ["a[np.broadcast_to(m, a.shape)]", "np.compress(m.ravel(), a.reshape(-1, m.size), 1).ravel()"]
    return Call(dict(a=a, m=m), "a, m", numpy, ["a.masked_select(m)"])


def index_add(d: Draw) -> Call:
    torch = ["a.index_add_(k, i, v)", "a.scatter_add_(k, spread, v)"]
    return Call(along(d, SUMMED), "a, k, i, v", ["np.add.at(a, (*before, i), v)"], torch, writes=True)


def advanced(d: Draw, types: list[str]) -> dict[str, Any]:
    """An array, an index with one mask or one or two integer arrays, and values for it."""
    a = d.array(types)
    key: list[Any] = [None] * a.ndim
    form = d.pick(["one", "one", "mask", "two" if a.ndim > 1 else "one"], "form")
    if form == "mask":
        key = [d.mask(a.shape[: d.pick([1, a.ndim, max(1, a.ndim - 1)], "mask_rank")])]
    elif form == "one":
        k = d.axis(a.shape)
        key[k] = d.index(a.shape[k], d.count(a.shape, k))
    else:
        axes = d.pick([(0, 1), (0, a.ndim - 1), (a.ndim - 2, a.ndim - 1)], "axes")
        cells = math.prod(a.shape[k] for k in axes)
        count = d.count((cells, a.size // cells), 0)
        for k in axes:
            key[k] = d.index(a.shape[k], count)
    at = tuple(slice(None) if item is None else item for item in key)
    return dict(a=a, key=tuple(key), at=at, v=d.values(a[at].shape, a.dtype))


def index_put(d: Draw) -> Call:
    return Call(advanced(d, ANY), "a, key, v", ["a[at] = v"], ["a[at] = v"], writes=True)


def index_put_add(d: Draw) -> Call:
    torch = ["torch.ops.aten.index_put_(a, key, v, True)"]
    return Call(advanced(d, SUMMED), "a, key, v", ["np.add.at(a, at, v)"], torch, writes=True)


def index_get(d: Draw) -> Call:
    return Call(advanced(d, ANY), "a, key", ["a[at]"], ["a[at]"])


def parts(d: Draw) -> tuple[Array, ...]:
    count = d.pick([2, 2, 3, 4, 8, 32, 200], "parts")
    shape = d.shape(size=max(64, d.size // count))
    dtype = d.dtype()
    layout = d.layout(shape)
    return tuple(d.values(shape, dtype, layout) for _ in range(min(count, max(2, 12_000_000 // math.prod(shape)))))


def cat(d: Draw) -> Call:
    p = parts(d)
    return Call(dict(p=p, k=d.axis(p[0].shape)), "p, k", ["np.concatenate(p, k)"], ["torch.cat(p, k)"])


def stack(d: Draw) -> Call:
    p = parts(d)
    return Call(dict(p=p, k=d.axis((*p[0].shape, 1))), "p, k", ["np.stack(p, k)"], ["torch.stack(p, k)"])


def stack_padded(d: Draw) -> Call:
    p = tuple(part[: d.rng.integers(len(part) // 2, len(part)) + 1] for part in parts(d))
    numpy = "np.stack([np.pad(x, [(0, n - len(x))] + [(0, 0)] * (x.ndim - 1)) for x in p])"
    return Call(dict(p=p, n=max(map(len, p))), "p", [numpy], ["torch.nn.utils.rnn.pad_sequence(p, True)"])


def unbind(d: Draw) -> Call:
    a = d.array(least_rank=2)
    k = d.pick([k for k, n in enumerate(a.shape) if n <= max(64, min(a.shape))], "axis")
    numpy = ["[x.copy() for x in np.unstack(a, axis=k)]"]
    return Call(dict(a=a, k=k), "a, k", numpy, ["[x.contiguous() for x in torch.unbind_copy(a, k)]"])


def index_select(d: Draw) -> Call:
    torch = ["a.index_select(k, i)", "a.gather(k, spread)"]
    return Call(along(d, ANY), "a, k, i", ["a.take(i, k)", "a[(*before, i)]"], torch)


def index_max(d: Draw) -> Call:
    numpy = ["np.maximum.at(a, (*before, i), v)"]
    torch = ["a.scatter_reduce_(k, spread, v, 'amax')"]
    return Call(along(d, REAL, narrow=False), "a, k, i, v", numpy, torch, writes=True)


def index_mean(d: Draw) -> Call:
    torch = ["a.index_reduce_(k, i, v, 'mean', include_self=False)"]
    torch += ["a.scatter_reduce_(k, spread, v, 'mean', include_self=False)"]
    return Call(along(d, ["float32"], narrow=False), "a, k, i, v", [], torch, writes=True)


def elementwise(d: Draw, types: list[str]) -> dict[str, Any]:
    a = d.array(types, least_rank=2)
    k = d.axis(a.shape)
    i = d.index(a.shape[k], *resized(a.shape, k, d.count(a.shape, k)))
    at = tuple(i if axis == k else grid for axis, grid in enumerate(np.indices(i.shape, sparse=True)))
    return dict(a=a, k=k, i=i, at=at, v=d.values(i.shape, a.dtype))


def gather(d: Draw) -> Call:
    return Call(elementwise(d, ANY), "a, k, i", ["np.take_along_axis(a, i, k)"], ["a.gather(k, i)"])


def scatter_add(d: Draw) -> Call:
    return Call(elementwise(d, SUMMED), "a, k, i, v", ["np.add.at(a, at, v)"], ["a.scatter_add_(k, i, v)"], writes=True)


def compress(d: Draw) -> Call:
    a = d.array(least_rank=2)
    k = d.axis(a.shape)
    names = dict(a=a, k=k, m=d.mask((a.shape[k],)), before=(slice(None),) * k)
    return Call(names, "a, k, m", ["np.compress(m, a, k)", "a[(*before, m)]"], ["a[(*before, m)]"])


def masked_fill(d: Draw) -> Call:
    a = d.array()
    shape = d.pick([a.shape, a.shape, a.shape[-2:], (*a.shape[:-1], 1) if a.ndim > 1 else a.shape], "mask")
    numpy = ["np.copyto(a, 0, where=m)"] + ["a[m] = 0"] * (shape == a.shape)
    return Call(dict(a=a, m=d.mask(shape)), "a, m", numpy, ["a.masked_fill_(m, 0)"], writes=True)


def masked_scatter(d: Draw) -> Call:
    a = d.array()
    m = d.mask(a.shape)
    names = dict(a=a, m=m, v=d.values((int(m.sum()),), a.dtype))
    return Call(names, "a, m, v", ["a[m] = v"], ["a.masked_scatter_(m, v)"], writes=True)


def argwhere(d: Draw) -> Call:
    return Call(dict(m=d.mask(d.shape())), "m", ["np.argwhere(m)"], ["m.nonzero()"])


def if_else(d: Draw) -> Call:
    a = d.array()
    m = d.mask(d.pick([a.shape, a.shape, (*a.shape[:-1], 1) if a.ndim > 1 else a.shape], "mask"))
    b = d.values(d.pick([a.shape, ()], "other"), a.dtype)
    return Call(dict(a=a, m=m, b=b), "a, m, b", ["np.where(m, a, b)"], ["torch.where(m, a, b)"])


def repeat_interleave(d: Draw) -> Call:
    d.size //= 3
    a = d.array()
    k = d.axis(a.shape)
    i = d.rng.integers(1, 6, d.pick([1, a.shape[k]], "counts"))
    torch = "a.repeat_interleave(i if len(i) > 1 else int(i), k)"
    return Call(dict(a=a, k=k, i=i), "a, k, i", ["np.repeat(a, i, k)"], [torch])


def tile(d: Draw) -> Call:
    d.size //= 4
    a = d.array()
    n = resized((1,) * a.ndim, d.axis(a.shape), d.pick([2, 3, 8], "times"))
    return Call(dict(a=a, n=n), "a, n", ["np.tile(a, n)"], ["a.repeat(n)"])


def roll(d: Draw) -> Call:
    a = d.array()
    k = d.axis(a.shape)
    n = d.pick([1, -1, a.shape[k] // 2], "shift")
    return Call(dict(a=a, k=k, n=n), "a, k, n", ["np.roll(a, n, k)"], ["a.roll(n, k)"])


def pad(d: Draw) -> Call:
    a = d.array()
    width = d.pick([1, 1, 3], "width")
    mode = d.pick(["constant", "edge", "reflect", "wrap"], "mode")
    w = [(width, width) if n > 6 and (a.ndim < 4 or k > 1) else (0, 0) for k, n in enumerate(a.shape)]
    flat = [side for pair in w[::-1][: 2 if a.ndim == 4 else 3] for side in pair]
    named = {"edge": "replicate", "wrap": "circular"}.get(mode, mode)
    torch = [f"torch.nn.functional.pad({'a' if a.ndim == 4 else 'a[None]'}, {flat}, '{named}')"]
    return Call(dict(a=a, w=w, mode=mode), "a, w, mode", ["np.pad(a, w, mode)"], torch)


def cast(d: Draw, source: list[str], target: str) -> Call:
    a = d.array(source)
    torch = f"a.to(torch.{target}, memory_format=torch.contiguous_format)"
    return Call(dict(a=np.abs(a, out=a)), "a", [f"a.astype('{target}', order='C')"], [torch])


def to_f32(d: Draw) -> Call:
    return cast(d, ["uint8", "float16", "float64"], "float32")


def to_f16(d: Draw) -> Call:
    return cast(d, ["float32"], "float16")


def to_u8(d: Draw) -> Call:
    return cast(d, ["float32"], "uint8")


CORE = [masked_select, index_add, index_put, index_put_add, cat, unbind]
FAMILY = [index_get, index_select, index_max, index_mean, gather, scatter_add, compress, masked_fill, masked_scatter]
FAMILY += [argwhere, if_else, stack, stack_padded, repeat_interleave, tile, roll, pad, to_f32, to_f16, to_u8]
