"""Awkward inputs for each row of the manual, under its Rust spelling."""

import math
from typing import Any

import numpy as np
from values import Code, Input, bf16

f16 = np.float16
f32 = np.float32


def floats(*shape: int, dtype: Any = f32) -> np.ndarray:
    """Distinct values, among them NaN, both zeros and an infinity."""
    elements = np.arange(math.prod(shape)) * 1.1 - 3
    special = [np.nan, -0.0, 0.0, np.inf][: elements[1::2].size]
    elements[1::2][: len(special)] = special
    return elements.reshape(shape).astype(dtype)


def count(*shape: int, dtype: Any = f32) -> np.ndarray:
    return np.arange(10, 10 + math.prod(shape)).reshape(shape).astype(dtype)


def crowded(mark: str | None, dtype: Any, index_shape: tuple[int, ...] = (300,)) -> Input:
    """Many uneven values for each slot of a matrix, so that the order and the width of a sum show."""
    random = np.random.default_rng(0)
    a = random.normal(size=(3, 20)).astype(dtype)
    return Input(mark, a=a, k=0, i=random.integers(3, size=index_shape), v=random.normal(size=(300, 20)).astype(dtype))


def ints(elements: Any) -> np.ndarray:
    return np.array(elements, np.int64)


def mask(elements: Any) -> np.ndarray:
    return np.array(elements, bool)


def with_integers(inputs: list[Input]) -> list[Input]:
    """For a spelling that writes a bare 0, which is an integer in Rust."""
    return [given.replace(a=count(*given.variables["a"].shape, dtype=np.int32)) for given in inputs]


def into_one_slot(mark: str | None, slot: float, terms: list[float], dtype: Any) -> Input:
    return Input(mark, a=np.array([slot], dtype), k=0, i=ints([0] * len(terms)), v=np.array(terms, dtype))


def many_ones(mark: str | None, slot_shape: tuple[int, ...], index_rank: int = 1) -> list[Input]:
    """Enough ones into one slice for a 16-bit sum to stall."""
    values = np.ones((5000, *slot_shape))
    index = np.zeros(values.shape[:index_rank], np.int64)
    return [
        Input(mark, a=np.zeros((1, *slot_shape), dtype), k=0, i=index, v=values.astype(dtype)) for dtype in (f16, bf16)
    ]


def beyond_f32(index_rank: int) -> Input:
    """16-bit terms whose sum is lost in `f32`, and kept in `f64`."""
    values = np.stack([CANCELLING] * 2, 1)
    return Input("16-bit", a=np.zeros((1, 2), f16), k=0, i=np.zeros(values.shape[:index_rank], np.int64), v=values)


CANCELLING = np.array([32768, 0.001, -32768], f16)
ROUNDED_TWICE = ints([2**24 + 2**16 + 1])
SUBTRACT = Code(rust="|slot: &mut _, value: &_| std::ops::SubAssign::sub_assign(slot, value)")
SQUARE_MASK = mask([[1, 0, 1], [0, 0, 1], [1, 1, 0]])

PAIRS = [
    Input(a=floats(3, 4), i=ints([0, 2, 0, -1]), j=ints([1, -4, 1, 3]), v=count(4)),
    Input(a=count(3, 4), i=ints([[0], [2], [0]]), j=ints([1, 1, 3]), v=floats(3, 3)),
    Input(a=floats(3, 4, 2, dtype=bf16), i=ints([1, 1]), j=ints([0]), v=count(2, dtype=bf16)),
    Input(a=floats(3, 4), i=ints([0, 1]), j=ints([1, 2]), v=count(1, 1, 2)),
    Input(a=floats(3, 4), i=ints(1), j=ints([1, 1]), v=count()),
    Input(a=floats(3, 4), i=mask([1, 0, 1]), j=ints([3, 0]), v=count(2)),
    Input(a=floats(0, 4), i=ints([]), j=ints([]), v=count(0)),
    Input(a=count(1, 2), i=ints([0] * 300), j=ints([0, 1, 1] * 100), v=np.geomspace(1e-3, 1e3, 300, dtype=f32)),
    Input("bytes", a=count(2, 4), i=np.array([0, 1], np.uint8), j=ints([2]), v=count()),
]
SLICES = [
    Input(a=floats(3, 4), k=0, i=ints([2, 0, 2]), v=count(3, 4)),
    Input(a=count(3, 4), k=-1, i=ints([3, 3, 0]), v=floats(3, 3)),
    Input(a=floats(3, 4, dtype=bf16), k=0, i=ints([1, 0]), v=count(2, 4, dtype=bf16)),
    Input(a=floats(3, 4), k=0, i=ints([1, 1]), v=count(2, 1)),
    Input(a=floats(3, 4), k=0, i=ints([1, 1]), v=count()),
    Input(a=floats(3, 4), k=0, i=ints([]), v=count(0, 4)),
    Input(a=floats(3, 0), k=0, i=ints([1]), v=count(1, 0)),
    crowded(None, f32),
    Input("negative", a=floats(3, 4), k=0, i=ints([-1, 0]), v=count(2, 4)),
    Input("rank", a=floats(3, 4), k=0, i=ints([[0, 1], [2, 0]]), v=count(2, 2, 4)),
    Input("rank", a=floats(3, 4), k=0, i=ints(1), v=count(1, 4)),
]
SLICE_WRITES = [*SLICES, Input("rank", a=floats(3, 4), k=0, i=ints([2, 0]), v=count(4))]
ELEMENTS = [
    Input(a=floats(2, 3), k=1, i=ints([[2, 2, 0, 1], [1, 0, 0, 0]]), v=count(2, 4)),
    Input(a=count(3, 3), k=-2, i=ints([[2, 0, 1], [2, 1, 1], [0, 0, 0]]), v=floats(3, 3)),
    Input(a=floats(2, 3, dtype=bf16), k=0, i=ints([[1, 0, 1]]), v=count(1, 3, dtype=bf16)),
    Input(a=floats(3, 3), k=1, i=ints([[2], [0]]), v=count(2, 1)),
    Input(a=floats(2, 3), k=1, i=ints([[2, 0], [1, 1]]), v=count(2, 1)),
    Input(a=floats(2, 3), k=1, i=ints([[], []]), v=count(2, 0)),
    Input(a=floats(0, 3), k=1, i=np.zeros((0, 2), np.int64), v=count(0, 2)),
    Input("broadcast", a=np.zeros((2, 3), f32), k=1, i=ints([[2]]), v=count(1, 1)),
    Input("broadcast", a=floats(1, 3), k=1, i=ints([[2], [0]]), v=count(2, 1)),
    Input("negative", a=floats(2, 3), k=1, i=ints([[-1], [0]]), v=count(2, 1)),
    Input("rank", a=floats(2, 3), k=1, i=ints([[2, 0], [0, 1]]), v=count(2)),
    Input("wrap", a=floats(2, 3), k=1, i=ints([[4], [-5]]), v=count(2, 1)),
    Input("length", a=floats(2, 3), k=1, i=ints([[2], [0]]), v=count(3, 2)),
]
SUMS = [
    into_one_slot(None, -0.0, [-0.0], f32),
    into_one_slot(None, 0, [1e8, 1, -1e8, 1], f32),
    into_one_slot(None, 100, [100, 100], np.int8),
]
TIES = [into_one_slot("zeros", -0.0, [0.0], f32), into_one_slot("zeros", 0.0, [-0.0], f32)]
MASKED = [
    Input(a=floats(3, 3), m=SQUARE_MASK),
    Input(a=floats(3, 3, dtype=bf16), m=SQUARE_MASK & False),
    Input(a=floats(0, 3), m=np.zeros((0, 3), bool)),
    Input("mask", a=floats(3, 3), m=mask([1, 0, 1])),
    Input("mask", a=floats(3, 3), m=mask([[1], [0], [1]])),
    Input("mask", a=floats(3), m=SQUARE_MASK),
    Input("mask", a=floats(2, 3), m=mask([1, 0, 0, 0, 1, 1])),
    Input("mask", a=floats(2, 3), m=mask(True)),
]
PARTS = [
    Input(p=[floats(2, 3), count(2, 3)], k=-1),
    Input(p=[floats(2, 3, dtype=bf16)], k=0),
    Input(p=[floats(2, 3), count(0, 3), count(1, 3)], k=0),
    Input(p=[floats(2, 0), count(2, 0)], k=1),
    Input(p=[count(0), floats(2, 3)], k=1),
    Input(p=[count(), count()], k=0),
]
AXES = [
    Input(a=floats(2, 3, 2), k=1),
    Input(a=floats(3, dtype=bf16), k=-1),
    Input(a=floats(0, 2), k=0),
    Input(a=floats(0, 2), k=1),
]
CASTS = [
    Input(a=floats(9), T=np.dtype(bool)),
    Input(a=floats(9), T=np.dtype(bf16)),
    Input(a=floats(0, 2), T=np.dtype(f16)),
    Input(a=np.array([65519, 65520, 3e-8, -1e9], f32), T=np.dtype(f16)),
    Input(a=np.array([-1.5, 2.9, -0.0], f32), T=np.dtype(np.int8)),
    Input(a=ints([-1, 300, 2**40]), T=np.dtype(np.uint8)),
    Input(a=ints([2**24 + 1, 2**62 + 2**38 + 1]), T=np.dtype(f32)),
    Input("range", a=np.array([-1.5, 300], f32), T=np.dtype(np.uint8)),
    Input("rounding", a=ROUNDED_TWICE, T=np.dtype(bf16)),
    Input("rounding", a=-ROUNDED_TWICE.astype(np.int32), T=np.dtype(bf16)),
    Input(a=np.array([1 + 2**-11 + 2**-40]), T=np.dtype(f16)),
    Input(a=np.array([1 + 2**-8 + 2**-40]), T=np.dtype(bf16)),
]
PADDED = [*SLICES, Input(a=floats(2, 3), k=1, i=ints([[-7, -1], [3, 100]]))]
TIED = np.array([[2, np.nan, 0.0, -0.0, 2, -np.nan, -np.inf, 0.0] * 5, [1] * 40], f32)
LANES = [
    *AXES,
    Input(a=TIED, k=1),
    Input(a=TIED.T.astype(f16), k=0),
    Input(a=np.array([3, 200, 3, 0], np.uint8), k=0),
    Input(a=mask([0, 1, 1, 0]), k=0),
]
ROWS = ints([[2, 1], [1, 9], [2, 0], [1, 9]])
DISTINCT = [Input(a=ROWS), Input(a=count(0)), Input(a=mask([1, 0, 1])), Input("nan", a=np.abs(TIED))]
LONG_SUM = np.array([[1e8, 1, -1e8, 1]], f32).T
OVERFLOWING = [
    Input("overflow", a=np.array([200, 100], np.uint8), k=0),
    Input("overflow", a=ints([[-(2**63), -1, 5]]), k=1),
]
RUNNING_16_BIT = [Input("16-bit", a=terms, k=0) for terms in [np.full(6000, 0.5, f16), np.ones(5000, bf16), CANCELLING]]
SCORES = [
    Input(s=np.array([2, 0.0, -0.0, np.inf, 2], f32), k=0),
    Input("ranking", s=TIED, k=1),
    Input("ranking", s=TIED.T.astype(f16), k=0),
]
FLAGS = [Input(m=SQUARE_MASK, k=0), Input(m=SQUARE_MASK, k=-1), Input(m=mask([1] * 300), k=0)]
NO_FLAGS = Input("empty", a=count(2, 3, dtype=np.int32), m=mask([]), v=count(3, dtype=np.int32))

INPUTS: dict[str, list[Input]] = {
    "a.index_get(ix![&i, .., &j])": [
        Input(a=floats(2, 3, 4), i=ints([1, -2, 1]), j=ints([3, 0, -1])),
        Input(a=floats(2, 3, 4, dtype=bf16), i=ints([[1], [0]]), j=ints([3, 3, 0])),
        Input(a=floats(2, 3, 4), i=mask([0, 1]), j=ints([3, 0])),
        Input(a=floats(2, 0, 4), i=ints([]), j=ints([1])),
        Input("integer", a=floats(2, 3, 4), i=ints(0), j=ints([3, 0, 1, 1, 2])),
        Input("bytes", a=floats(2, 3, 4), i=np.array([0, 1], np.uint8), j=ints([2])),
    ],
    "a.index_get(ix![0, .., &j])": [Input(a=floats(2, 3, 4), j=ints([3, 0, 1, 1, -2]))],
    "a.index_axis(Axis(0), 0).index_get(ix![.., &j])": [Input(a=floats(2, 3, 4), j=ints([3, 0, 1, 1, -2]))],
    "a.index_get(ix![1..5;-1])": [Input(a=floats(6, 2))],
    "a.index_put(ix![&i, &j], &v)": PAIRS,
    "a.index_put_reduce(ix![&i, &j], &v, Sum)": [
        *PAIRS,
        Input("16-bit", a=np.zeros((1, 1), bf16), i=ints([0] * 5000), j=ints([0]), v=np.ones(5000, bf16)),
    ],
    "a.index_put_reduce(ix![&i], &v, Sum)": many_ones("16-bit", ()),
    "a.index_add(k, i.flatten(), &v)": many_ones("16-bit", ()),
    "a.index_get(ix![&m])": [NO_FLAGS],
    "a.index_put(ix![&m], 0)": [NO_FLAGS],
    "a.index_put(ix![&m], &v)": [NO_FLAGS],
    "a.index_get(ix![.., &m.flatnonzero()?])": [NO_FLAGS, Input(a=floats(2, 3), m=mask([1, 0, 1]))],
    "a.index_put_with(ix![&i], &v, closure)": [
        given.replace(ufunc=Code(python=np.subtract), closure=SUBTRACT) for given in SLICE_WRITES
    ],
    "a.take(k, &i)": SLICES,
    "a.take_padded(k, &i, Pad::Edge)": PADDED,
    "a.take_padded(k, &i, Pad::Wrap)": PADDED,
    "a.index_select(k, &i)": SLICES,
    "a.index_add(k, &i, &v)": [
        *SLICE_WRITES,
        *SUMS,
        *many_ones("16-bit", ()),
        *many_ones("16-bit", (2,)),
        beyond_f32(1),
        crowded("16-bit", bf16),
        crowded("16-bit", f16),
    ],
    "a.index_copy(k, &i, &v)": SLICE_WRITES,
    "a.index_fill(k, &i, 0)": with_integers(SLICES),
    "a.index_reduce(k, &i, &v, Max)": [*SLICE_WRITES, *TIES],
    "a.index_reduce(0, &i, &v, Max)": [into_one_slot(None, 0, [1, 1, 0], bool), into_one_slot(None, 0, [0], bool)],
    "a.gather(k, &i)": ELEMENTS,
    "a.take_along_axis(k, &i)": ELEMENTS,
    "a.scatter(k, &i, &v)": ELEMENTS,
    "a.put_along_axis(k, &i, &v)": ELEMENTS,
    "a.scatter_add(k, &i, &v)": [
        *ELEMENTS,
        *SUMS,
        *many_ones(None, ()),
        *many_ones(None, (2,), 2),
        beyond_f32(2),
        crowded(None, f32, (300, 20)),
        crowded("16-bit", bf16, (300, 20)),
        crowded("16-bit", f16, (300, 20)),
    ],
    "a.scatter_reduce(k, &i, &v, Mean.exclude_self())": [
        *ELEMENTS,
        crowded("mean", f32, (300, 20)),
        crowded(None, np.float64, (300, 20)),
        into_one_slot("mean", 0, [1e8, 1, -1e8, 1], f32),
        into_one_slot("mean", 0, [-0.0], f32),
        into_one_slot("mean", 0, [8320, -0.955] + [0] * 8193, f16),
    ],
    "a.masked_select(&m)": MASKED,
    "a.flatten().take(0, m.flatnonzero()?)": MASKED,
    "a.compress(k, &m)": [
        Input(a=floats(3, 3), k=0, m=mask([1, 0, 1])),
        Input(a=floats(2, 3, dtype=bf16), k=-1, m=mask([0, 0, 0])),
        Input(a=floats(0, 3), k=0, m=mask([])),
        Input("length", a=floats(3, 2), k=0, m=mask([0, 1])),
        Input("length", a=floats(2, 2), k=0, m=mask([0, 1, 0])),
        Input("mask", a=floats(3, 3), k=0, m=SQUARE_MASK),
    ],
    "a.masked_fill(&m, 0)": with_integers(MASKED),
    "a.masked_scatter(&m, &v)": [
        Input(a=count(3, 3), m=SQUARE_MASK, v=floats(5)),
        Input(a=count(3, 3, dtype=bf16), m=SQUARE_MASK, v=floats(5, 1, dtype=bf16)),
        Input(a=count(0, 3), m=np.zeros((0, 3), bool), v=floats(0)),
        Input("mask", a=count(3, 3), m=mask([1, 0, 1]), v=floats(2, 3)),
        Input("mask", a=count(3, 3), m=SQUARE_MASK, v=count(1)),
        Input("length", a=count(3, 3), m=SQUARE_MASK, v=floats(7)),
    ],
    "m.argwhere()": [Input(m=m) for m in [SQUARE_MASK, mask([0, 0]), mask([[], []]), mask(True), mask(False)]],
    "m.if_else(&x, &y)": [
        Input(m=SQUARE_MASK, x=floats(3, 3), y=count()),
        Input(m=mask([1, 0, 1]), x=floats(4, 1, dtype=bf16), y=count(2, 1, 3, dtype=bf16)),
        Input(m=mask([]), x=floats(2, 1), y=count(1)),
    ],
    "p.cat(k)": PARTS,
    "cat_cast::<T, _>(&[&x, &y], k)": [
        Input(x=floats(2, 4), y=mask([[1], [0]]), k=1, T=np.dtype(np.float64)),
        Input(x=count(2, dtype=np.uint8), y=floats(0), k=0, T=np.dtype(f16)),
        Input(x=ints([2**24 + 1]), y=count(1), k=0, T=np.dtype(np.int32)),
        Input("range", x=np.array([-1.5, 300], f32), y=count(1), k=0, T=np.dtype(np.uint8)),
        Input("rounding", x=ROUNDED_TWICE, y=count(1), k=0, T=np.dtype(bf16)),
        Input(x=np.array([1 + 2**-8 + 2**-40]), y=count(1), k=0, T=np.dtype(bf16)),
    ],
    "p.stack(k)": PARTS,
    "p.stack_padded(PadAt::End, 0)": [
        Input(p=[ints([1]), ints([]), ints([2, 3, 4])]),
        Input(p=[ints([[1, 2]]), ints([[3, 4], [5, 6]])]),
        Input("ragged", p=[ints([[1, 2]]), ints([[3], [5]])]),
    ],
    "a.unbind(k)": AXES,
    "a.unbind_copy(k)": AXES,
    "a.split_sizes(k, &sizes)": [
        Input(a=floats(2, 7), k=-1, sizes=[2, 0, 5]),
        Input(a=floats(3, dtype=bf16), k=0, sizes=[3]),
        Input(a=floats(0, 2), k=0, sizes=[0, 0]),
    ],
    "a.split_sizes(k, &[c, d - c, a.len_of(Axis(k)) - d])": [
        Input(a=floats(2, 7), k=1, c=2, d=5),
        Input(a=floats(3), k=0, c=0, d=3),
    ],
    "a.split_even(k, n)": [
        Input(a=floats(2, 6, dtype=bf16), k=-1, n=3),
        Input(a=floats(0, 2), k=0, n=2),
        Input("pieces", a=floats(7), k=0, n=3),
        Input("pieces", a=floats(3, 2), k=1, n=4),
    ],
    "Vec::from_iter(a.axis_chunks_iter(Axis(k), n))": [Input(a=floats(2, 7), k=1, n=3), Input(a=floats(2), k=0, n=5)],
    "a.repeat_interleave(k, &n)": [
        Input(a=floats(2, 3), k=-1, n=ints([2, 0, 1])),
        Input(a=floats(2, 3, dtype=bf16), k=0, n=ints(2)),
        Input(a=floats(2, 3), k=1, n=ints([0])),
        Input(a=floats(0, 3), k=0, n=ints([])),
    ],
    "a.tile(&n)": [
        Input(a=floats(2, 3), n=[2, 3]),
        Input(a=floats(2, 3, dtype=bf16), n=[0, 1]),
        Input("counts", a=floats(2, 3), n=[2]),
        Input("counts", a=floats(3), n=[2, 2]),
    ],
    "a.tile(&[1, n])": [Input(a=floats(2, 3), n=2)],
    "v.insert_axis(Axis(0)).tile(&[m, n])": [Input(v=floats(3), m=3, n=2)],
    "a.roll(k, n)": [
        Input(a=floats(2, 5), k=-1, n=-7),
        Input(a=floats(3, 2, dtype=bf16), k=0, n=4),
        Input(a=floats(0, 2), k=0, n=1),
    ],
    "a.pad(&w, Pad::Reflect)": [
        Input(a=floats(3, 4), w=[(1, 2), (0, 3)]),
        Input(a=floats(1, 3, dtype=bf16), w=[(2, 1), (7, 5)]),
        Input(a=floats(0, 3), w=[(0, 0), (1, 1)]),
        Input("counts", a=floats(3, 4), w=[(1, 2)]),
    ],
    "a.pad(&[(l, r); 2], Pad::Reflect)": [Input(a=floats(3, 4), l=1, r=2)],
    "a.pad(&[(0, 0), (t, b), (l, r)], Pad::Reflect)": [
        Input(a=floats(2, 3, 4), l=3, r=0, t=1, b=2),
        Input(a=floats(1, 2, 2, dtype=bf16), l=0, r=1, t=0, b=0),
        Input("counts", a=floats(2, 1, 3, 4), l=3, r=0, t=1, b=2),
    ],
    "x.pad(&[(0, 0), (0, 0), (t, b), (l, r)], Pad::Reflect)": [Input(x=floats(2, 1, 3, 4), l=3, r=0, t=1, b=2)],
    "a.cast::<T>()": CASTS,
    "m.flatnonzero()": [Input(m=m) for m in [SQUARE_MASK, mask([[], []]), mask(True)]],
    "a.roll_axes(&n)": [Input(a=floats(3, 4), n=[-4, 2]), Input(a=floats(0, 2), n=[1, 1])],
    "a.sorted(k, Sort::Ascending)": LANES,
    "a.argsort(k, Sort::Ascending)": LANES,
    "a.argsort(k, Sort::Descending)": LANES,
    "s.argsort(k, Sort::Descending)": SCORES,
    "(-&s).topk(0, n, Sort::Ascending)?.1": [Input(s=TIED[0], n=n) for n in (3, 35)],
    "a.argsort(0, Sort::Ascending)?.slice_move(s![..;-1])": [Input(a=TIED[0])],
    "a.argsort_slices(0, Sort::Ascending)": [Input(a=ROWS), Input(a=TIED.reshape(-1, 2)), Input(a=floats(0, 2))],
    "a.topk(k, n, Sort::Descending)": [
        Input(a=floats(2, 3), k=1, n=2),
        Input(a=floats(2, 3, dtype=bf16), k=0, n=0),
        Input("ties", a=TIED, k=1, n=20),
    ],
    "a.argmax_axis(k)": LANES,
    "a.argmin_axis(k)": LANES,
    "a.searchsorted(&v, Side::Left)": [
        Input(a=np.array([-3, 0.0, 0.0, 2, np.inf], f32), v=floats(3, 4)),
        Input(a=count(0), v=floats(2)),
        Input("nan", a=np.array([1, np.nan, np.nan], f32), v=floats(3, 4)),
    ],
    "a.isin(&v)": [Input(a=floats(3, 4), v=TIED), Input(a=ROWS, v=ints([])), Input(a=ROWS, v=ints(9))],
    "a.unique()": DISTINCT,
    "a.unique_all()": DISTINCT,
    "a.unique_slices(k)": [Input(a=ROWS, k=0), Input(a=ROWS.T, k=-1), Input("nan", a=np.abs(TIED), k=1)],
    "a.map_axis(Axis(1), |row| (row[0], row[1])).unique_all()?.first": [
        Input(a=np.array([[1, np.nan], [0, 0], [2, np.nan], [3, 0]])),
        Input("nan", a=np.array([[1, np.nan], [1, np.nan]])),
    ],
    "i.bincount(n)": [Input(i=ints([4, 0, 4]), n=2), Input(i=np.array([1], np.uint8), n=4), Input(i=ints([]), n=0)],
    "a.cumsum(k)": [
        Input(a=floats(2, 3, dtype=np.float64), k=0),
        Input(a=ROWS, k=-1),
        Input(a=floats(0, 2), k=0),
        Input("totals", a=np.array([-0.0, -0.0, 1.0]), k=0),
        Input("totals", a=np.array([100, 20], np.int8), k=0),
        Input("totals", a=LONG_SUM, k=0),
        *OVERFLOWING,
        *RUNNING_16_BIT,
    ],
    "a.cumsum_cast::<T>(k)": [
        Input(a=np.array([200, 100], np.uint8), k=0, T=np.dtype(np.int32)),
        Input(a=SQUARE_MASK, k=-1, T=np.dtype(f32)),
        Input(a=np.array([1.5, 1.5, -0.5]), k=0, T=np.dtype(np.int64)),
        Input("totals", a=LONG_SUM, k=0, T=np.dtype(f32)),
        *[given.replace(T=given.variables["a"].dtype) for given in OVERFLOWING + RUNNING_16_BIT],
    ],
    "i.cumsum_cast::<i64>(k)": [
        Input(i=np.array([100, 100], np.int8), k=0),
        Input("overflow", i=ints([2**63 - 1, 1]), k=0),
    ],
    "u.cumsum_cast::<u64>(k)": [Input(u=np.array([200, 100], np.uint8), k=0)],
    "m.cumsum_cast::<i64>(k)": FLAGS,
    "m.accumulate(k, Max)": FLAGS,
    "a.mapv(Wrapping).cumsum(k)?.mapv(|total| total.0)": OVERFLOWING,
    "a.mapv(Wrapping).accumulate(k, Prod)?.mapv(|total| total.0)": OVERFLOWING,
    "x.accumulate(k, WideSum)": [Input(x=LONG_SUM, k=0)],
    "a.accumulate(k, Max)": [
        Input(a=floats(2, 3), k=1),
        Input(a=ROWS, k=0),
        Input("zeros", a=np.array([-0.0, 0.0, -0.0], f32), k=0),
    ],
    "a.group_reduce(0, &Groups::new(&i, n)?.reading(&j, m)?, &v, Sum)": [
        crowded(None, f32).replace(j=np.arange(300) * 7 % 300, n=3, m=300),
        Input(a=floats(3), i=ints([]), j=ints([]), v=count(2), n=3, m=2),
        Input("negative", a=floats(3), i=ints([0, 2]), j=ints([-1, 0]), v=count(2), n=3, m=2),
        *[given.replace(j=np.arange(5000), n=1, m=5000) for given in many_ones("16-bit", ())],
    ],
}
