"""The named workloads: fixed shapes, spelled for the crate, plain ndarray, NumPy and PyTorch.

Where a peer has several spellings, the fastest counts. NumPy's first gives the answer that the others must match.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

f16 = np.float16
f32 = np.float32
f64 = np.float64
u8 = np.uint8
i32 = np.int32


class Data:
    """Seeded inputs. `n` scales a length, so that the same workloads can run at other sizes."""

    def __init__(self, seed: int, scale: float) -> None:
        self.rng = np.random.default_rng(seed)
        self.scale = scale

    def n(self, length: int) -> int:
        return max(1, round(length * self.scale))

    def values(self, dtype: Any, *shape: int) -> np.ndarray:
        if np.issubdtype(dtype, np.integer):
            return self.rng.integers(0, 200, shape, dtype=dtype)
        return (self.rng.random(shape, dtype=f32) - 0.5).astype(dtype)

    def mask(self, density: float, *shape: int) -> np.ndarray:
        return self.rng.random(shape, dtype=f32) < density

    def index(self, bound: int, *shape: int) -> np.ndarray:
        return self.rng.integers(0, bound, shape)

    def distinct(self, bound: int, count: int) -> np.ndarray:
        return self.rng.permutation(bound)[:count]


@dataclass
class Workload:
    """`ours` lists the arguments of the bridge's `operator`, and `plain` calls a function of `plain/`.

    A workload that `writes` does so to `a`; the others are expressions.
    """

    inputs: Callable[[Data], dict[str, Any]]
    numpy: list[str]
    torch: list[str]
    operator: str
    ours: str
    plain: str
    writes: bool = False


def select(dtype: Any, density: float) -> Workload:
    return Workload(
        lambda d: dict(a=d.values(dtype, d.n(16_000_000)), m=d.mask(density, d.n(16_000_000))),
        ["a[m]", "np.compress(m, a)"],
        ["a.masked_select(m)", "a[m]"],
        operator="masked_select",
        ours="a, m",
        plain="masked_select(a, m)",
    )


def add_rows(dtype: Any, rows: int, width: int, updates: int) -> Workload:
    tail = (width,) if width else ()
    by_column = ["[np.add.at(a[:, k], i, v[:, k]) for k in range(3)]"] if width == 3 else []
    return Workload(
        lambda d: dict(
            a=d.values(dtype, d.n(rows), *tail),
            i=d.index(d.n(rows), d.n(updates)),
            v=d.values(dtype, d.n(updates), *tail),
        ),
        ["np.add.at(a, i, v)", *by_column],
        ["a.index_add_(0, i, v)", "a.scatter_add_(0, i.view(-1, *[1] * (v.ndim - 1)).expand_as(v), v)"],
        operator="index_add",
        ours="a, 0, i, v",
        plain="add_rows(a, i, v)" if width else "histogram(a, i, v)",
        writes=True,
    )


def cat(count: int, axis: int, shape: Callable[[Data], tuple[int, ...]]) -> Workload:
    return Workload(
        lambda d: dict(p=tuple(d.values(f32, *shape(d)) for _ in range(count))),
        [f"np.concatenate(p, {axis})"],
        [f"torch.cat(p, {axis})"],
        operator="cat",
        ours=f"p, {axis}",
        plain=f"cat(p, {axis})",
    )


def many_small_parts(d: Data) -> dict[str, Any]:
    """The Rust sides slice `a` themselves. Converting 10,000 Python objects takes far longer than joining them."""
    a = d.values(f32, 10_000, 4, 16)
    return dict(a=a, p=tuple(a))


def unbind(dtype: Any, axis: int, shape: Callable[[Data], tuple[int, ...]]) -> Workload:
    return Workload(
        lambda d: dict(a=d.values(dtype, *shape(d))),
        [f"[x.copy() for x in np.unstack(a, axis={axis})]"],
        [f"torch.unbind_copy(a, {axis})"],
        operator="unbind",
        ours=f"a, {axis}",
        plain=f"unbind(a, {axis})",
    )


WORKLOADS = {
    "masked_select.f32_half": select(f32, 0.5),
    "masked_select.f32_sparse": select(f32, 0.01),
    "masked_select.f32_dense": select(f32, 0.99),
    "masked_select.u8_half": select(u8, 0.5),
    "masked_select.f64_half": select(f64, 0.5),
    "masked_select.broadcast": Workload(
        lambda d: dict(a=d.values(f32, d.n(64), 3, 224, 224), m=d.mask(0.5, 224, 224)),
        ["a[np.broadcast_to(m, a.shape)]", "np.compress(m.ravel(), a.reshape(-1, m.size), 1).ravel()"],
        ["a.masked_select(m)"],
        operator="masked_select",
        ours="a, m",
        plain="masked_select(a, m)",
    ),
    "masked_select.transposed": Workload(
        lambda d: dict(a=d.values(f32, d.n(2000), 2000), m=d.mask(0.5, 2000, d.n(2000))),
        ["a.T[m]", "np.compress(m.ravel(), a.T)"],
        ["a.T.masked_select(m)"],
        operator="masked_select",
        ours="a.T, m",
        plain="masked_select(a.T, m)",
    ),
    "index_add.graph_rows": add_rows(f32, 100_000, 64, 500_000),
    "index_add.graph_rows_f16": add_rows(f16, 100_000, 64, 250_000),
    "index_add.xyz_rows": add_rows(f64, 500_000, 3, 2_000_000),
    "index_add.histogram_small": add_rows(f32, 4096, 0, 8_000_000),
    "index_add.histogram_large": add_rows(f32, 16_000_000, 0, 4_000_000),
    "index_add.last_axis": Workload(
        lambda d: dict(a=d.values(f32, d.n(1000), 2000), i=d.index(2000, 4000), v=d.values(f32, d.n(1000), 4000)),
        ["np.add.at(a, (slice(None), i), v)"],
        ["a.index_add_(1, i, v)", "a.scatter_add_(1, i.expand_as(v), v)"],
        operator="index_add",
        ours="a, 1, i, v",
        plain="add_columns(a, i, v)",
        writes=True,
    ),
    "index_put.points_add": Workload(
        lambda d: dict(
            a=d.values(f32, 1000, 1000),
            i=d.index(1000, d.n(4_000_000)),
            j=d.index(1000, d.n(4_000_000)),
            v=d.values(f32, d.n(4_000_000)),
        ),
        ["np.add.at(a, (i, j), v)", "np.add.at(a.reshape(-1), i * 1000 + j, v)"],
        ["a.index_put_((i, j), v, accumulate=True)"],
        operator="index_put_add",
        ours="a, (i, j), v",
        plain="add_points(a, i, j, v)",
        writes=True,
    ),
    "index_put.rows": Workload(
        lambda d: dict(
            a=d.values(f32, d.n(200_000), 64),
            i=d.distinct(d.n(200_000), d.n(100_000)),
            v=d.values(f32, d.n(100_000), 64),
        ),
        ["a[i] = v"],
        ["a[i] = v", "a.index_copy_(0, i, v)"],
        operator="index_put",
        ours="a, (i,), v",
        plain="put_rows(a, i, v)",
        writes=True,
    ),
    "index_put.mask_scalar": Workload(
        lambda d: dict(a=d.values(f32, d.n(4000), 4000), m=d.mask(0.5, d.n(4000), 4000)),
        ["a[m] = 0", "np.putmask(a, m, 0)", "a.reshape(-1)[np.flatnonzero(m)] = 0"],
        ["a[m] = 0", "a.masked_fill_(m, 0)"],
        operator="index_put",
        ours="a, (m,), np.zeros((), a.dtype)",
        plain="zero_where(a, m)",
        writes=True,
    ),
    "index_put.separated": Workload(
        lambda d: dict(
            a=d.values(f32, 256, 32, 256),
            i=d.index(256, d.n(100_000)),
            j=d.index(256, d.n(100_000)),
            v=d.values(f32, d.n(100_000), 32),
        ),
        ["np.add.at(a, (i, slice(None), j), v)"],
        ["torch.ops.aten.index_put_(a, [i, None, j], v, True)"],
        operator="index_put_add",
        ours="a, (i, None, j), v",
        plain="add_separated(a, i, j, v)",
        writes=True,
    ),
    "index_put.kv_cache": Workload(
        lambda d: dict(a=d.values(f16, 1, 32, 2048, 128), i=d.distinct(2048, 4), v=d.values(f16, 1, 32, 4, 128)),
        ["a[:, :, i] = v"],
        ["a[:, :, i] = v", "a.index_copy_(2, i, v)"],
        operator="index_put",
        ours="a, (None, None, i), v",
        plain="put_tokens(a, i, v)",
        writes=True,
    ),
    "cat.first_axis": cat(16, 0, lambda d: (d.n(1000), 1000)),
    "cat.channels": cat(2, 1, lambda d: (d.n(8), 64, 56, 56)),
    "cat.columns": cat(3, 1, lambda d: (d.n(2_000_000), 1)),
    "cat.narrow": cat(4, 1, lambda d: (d.n(250_000), 6)),
    "cat.many_small": Workload(
        many_small_parts,
        ["np.concatenate(p, 0)"],
        ["torch.cat(p, 0)"],
        operator="cat_slices",
        ours="a",
        plain="cat_slices(a)",
    ),
    "cat.transposed": Workload(
        lambda d: dict(a=d.values(f32, d.n(2000), 2000), b=d.values(f32, 2000, d.n(2000))),
        ["np.ascontiguousarray(np.concatenate([a, b.T], 0))"],
        ["torch.cat([a, b.T], 0)"],
        operator="cat",
        ours="(a, b.T), 0",
        plain="cat((a, b.T), 0)",
    ),
    "cat.mixed_types": Workload(
        lambda d: dict(
            a=d.values(f16, d.n(50_000), 64), b=d.values(u8, d.n(50_000), 32), c=d.values(f32, d.n(50_000), 32)
        ),
        ["np.concatenate([a, b, c], 1, dtype=np.float32)"],
        ["torch.cat([a, b, c], 1)"],
        operator="cat_cast",
        ours="a, b, c",
        plain="cat_cast(a, b, c)",
    ),
    "unbind.first_axis": unbind(f32, 0, lambda d: (32, 3, d.n(224), 224)),
    "unbind.rgb_planes": unbind(u8, 2, lambda d: (d.n(2160), 3840, 3)),
    "unbind.columns": unbind(f32, 1, lambda d: (d.n(500_000), 16)),
    "unbind.rgb_to_f32": Workload(
        lambda d: dict(a=d.values(u8, d.n(1080), 1920, 3)),
        ["[x.astype(np.float32) for x in np.unstack(a, axis=2)]"],
        ["[x.float() for x in a.unbind(2)]"],
        operator="unbind_cast",
        ours="a, 2",
        plain="unbind_cast(a, 2)",
    ),
    "index_select.embedding": Workload(
        lambda d: dict(a=d.values(f32, 50_000, 256), i=d.index(50_000, d.n(16_384))),
        ["a[i]", "a.take(i, 0)"],
        ["a.index_select(0, i)"],
        operator="index_select",
        ours="a, 0, i",
        plain="select(a, 0, i.view(np.uintp))",
    ),
    "index_select.last_axis": Workload(
        lambda d: dict(a=d.values(f32, d.n(2000), 2000), i=d.index(2000, 1000)),
        ["a.take(i, 1)"],
        ["a.index_select(1, i)", "a.gather(1, i.expand(len(a), -1))"],
        operator="index_select",
        ours="a, 1, i",
        plain="select(a, 1, i.view(np.uintp))",
    ),
    "index_get.points": Workload(
        lambda d: dict(a=d.values(f32, 1000, 1000), i=d.index(1000, d.n(4_000_000)), j=d.index(1000, d.n(4_000_000))),
        ["a[i, j]", "a.take(i * 1000 + j)"],
        ["a[i, j]"],
        operator="index_get",
        ours="a, (i, j)",
        plain="get_points(a, i, j)",
    ),
    "index_get.mask_rows": Workload(
        lambda d: dict(a=d.values(f32, d.n(4_000_000), 3), m=d.mask(0.5, d.n(4_000_000))),
        ["a[m]", "np.compress(m, a, 0)"],
        ["a[m]"],
        operator="index_get",
        ours="a, (m,)",
        plain="get_rows(a, m)",
    ),
    "gather.last_axis": Workload(
        lambda d: dict(a=d.values(f32, d.n(2000), 2000), i=d.index(2000, d.n(2000), 2000)),
        ["np.take_along_axis(a, i, 1)"],
        ["a.gather(1, i)"],
        operator="gather",
        ours="a, 1, i",
        plain="gather(a, i)",
    ),
    "scatter_add.first_axis": Workload(
        lambda d: dict(
            a=d.values(f32, 1000, 256), i=d.index(1000, d.n(16_000), 256), v=d.values(f32, d.n(16_000), 256)
        ),
        ["np.add.at(a, (i, np.arange(256)), v)"],
        ["a.scatter_add_(0, i, v)"],
        operator="scatter_add",
        ours="a, 0, i, v",
        plain="scatter_add(a, i, v)",
        writes=True,
    ),
    "index_reduce.max_rows": Workload(
        lambda d: dict(a=d.values(f32, 50_000, 32), i=d.index(50_000, d.n(400_000)), v=d.values(f32, d.n(400_000), 32)),
        ["np.maximum.at(a, i, v)"],
        ["a.scatter_reduce_(0, i[:, None].expand_as(v), v, 'amax')"],
        operator="index_max",
        ours="a, 0, i, v",
        plain="max_rows(a, i, v)",
        writes=True,
    ),
    "argwhere.sparse": Workload(
        lambda d: dict(m=d.mask(0.1, d.n(4000), 4000)),
        ["np.ascontiguousarray(np.argwhere(m))"],
        ["m.nonzero()"],
        operator="argwhere",
        ours="m",
        plain="argwhere(m)",
    ),
    "if_else.f32": Workload(
        lambda d: dict(m=d.mask(0.5, d.n(4_000_000)), a=d.values(f32, d.n(4_000_000)), b=d.values(f32, d.n(4_000_000))),
        ["np.where(m, a, b)"],
        ["torch.where(m, a, b)"],
        operator="if_else",
        ours="a, m, b",
        plain="if_else(m, a, b)",
    ),
    "stack.images": Workload(
        lambda d: dict(p=tuple(d.values(f32, 3, 224, 224) for _ in range(d.n(64)))),
        ["np.stack(p, 0)"],
        ["torch.stack(p, 0)"],
        operator="stack",
        ours="p, 0",
        plain="stack(p)",
    ),
    "repeat_interleave.counts": Workload(
        lambda d: dict(a=d.values(i32, d.n(1_000_000)), i=d.index(8, d.n(1_000_000))),
        ["np.repeat(a, i)"],
        ["a.repeat_interleave(i)"],
        operator="repeat_interleave",
        ours="a, 0, i",
        plain="repeat(a, i)",
    ),
    "pad.reflect": Workload(
        lambda d: dict(a=d.values(f32, d.n(32), 3, 224, 224)),
        ["np.pad(a, ((0, 0), (0, 0), (4, 4), (4, 4)), 'reflect')"],
        ["torch.nn.functional.pad(a, (4, 4, 4, 4), 'reflect')"],
        operator="pad",
        ours="a, ((0, 0), (0, 0), (4, 4), (4, 4)), 'reflect'",
        plain="reflect(a)",
    ),
}
