"""Awkward inputs for the rows on edits, windows, ranks, segments and positions, and for those that combine calls."""

import numpy as np
from inputs import (
    AXES,
    DISTINCT,
    FLAGS,
    LANES,
    LONG_SUM,
    OVERFLOWING,
    ROWS,
    RUNNING_16_BIT,
    SLICES,
    SQUARE_MASK,
    TIED,
    count,
    f32,
    floats,
    ints,
    mask,
)
from values import Input, bf16

ZEROS = np.array(
    [[0.0, -0.0, -0.0, 0.0, -0.0], [-0.0, 0.0, 0.0, -0.0, 0.0], [-0.0] + [0.0] * 4, [0.0] + [-0.0] * 4], f32
)
LONG_ZEROS = np.tile(ZEROS, 20)
EXTREMES = [
    Input(a=np.abs(TIED), k=1),
    Input(a=ROWS, k=0),
    Input(a=floats(0, 2), k=1),
    Input(a=SQUARE_MASK, k=-1),
    Input("zeros", a=ZEROS, k=1),
    Input("zeros", a=LONG_ZEROS, k=1),
]
QUESTIONS = [*FLAGS, Input(m=mask([[], []]), k=0), Input(m=mask([[], []]), k=1)]
MEDIANS = [
    Input(a=np.array([[5, 1, np.inf, 2.1], [3, 3, -1, 0.7]], f32), k=1, n=4),
    Input(a=ROWS[:3].astype(np.float64), k=0, n=3),
    Input("median", a=np.array([1, np.nan, 2], f32), k=0, n=3),
    Input("median", a=ZEROS, k=1, n=5),
]
LABELS = [Input(i=ints([2, 0, 2]), n=4), Input(i=ints([]), n=2)]
EDGES = {"e": np.array([0.0, 1, 3]), "f": np.array([-1.0, 0, 1, 2])}
SEGMENTS = [
    Input(a=count(5, 2), k=0, o=ints([0, 2, 3, 5])),
    Input(a=floats(9), k=0, o=ints([0, 3, 9])),
    Input(a=ROWS.T, k=-1, o=ints([0, 1, 4])),
    Input("segments", a=count(3), k=0, o=ints([0, 2, 2, 3])),
]

PROGRAM_INPUTS: dict[str, list[Input]] = {
    "a.mapv_inplace(|x| if x > 0.0 { 0.0 } else { x })": [Input(a=floats(3, 4)), Input(a=floats(0, 2))],
    "m.argwhere()?.unbind_copy(1)": [Input(m=m) for m in [SQUARE_MASK, mask([0, 0]), mask([[], []])]],
    "m.count_axis(k)": QUESTIONS,
    "m.any_axis(k)": QUESTIONS,
    "m.all_axis(k)": QUESTIONS,
    "i.ravel_index(&shape)": [Input(i=i, shape=[3, 10]) for i in [ROWS, ROWS[1], ROWS.reshape(2, 2, 2), ROWS[:0]]],
    "i.unravel_index(&shape)": [
        *[Input(i=i, shape=[2, 1, 5]) for i in [ROWS, ints(7), ints([])]],
        Input("wrap", i=ints([6, -1]), shape=[2, 3]),
    ],
    "ranges(&i, &j)": [Input(i=ints([5, 0, 9]), j=ints([2, 0, 12])), Input(i=ints([3]), j=ints([0]))],
    "Array2::<i64>::eye(n).take(0, &i)": [*LABELS, Input(i=ROWS, n=10), Input(i=ints(1), n=2)],
    "let mut hot = Array2::<i64>::zeros((i.len(), n)); hot.scatter(1, i.insert_axis(Axis(1)), 1)?; hot": LABELS,
    "cat![0, v, a]": [Input(v=floats(3), a=count(2, 3)), Input(v=floats(3), a=count(0, 3))],
    "cat![1, a, v]": [Input(v=floats(2), a=count(2, 3)), Input(v=floats(0), a=count(0, 3))],
    "cat![0, v, n]": [Input(v=ints([1, 2]), n=7), Input(v=ints([]), n=-1)],
    "a.delete(k, &i)": SLICES,
    "a.insert(k, &i, &v)": [
        *SLICES[:8],
        Input(a=floats(3), k=0, i=ints([3, -1, 2, -3]), v=count(4)),
        Input("insert", a=floats(3, 4), k=0, i=ints(1), v=count(4)),
        Input("insert", a=floats(3, 4), k=0, i=ints([1, 2]), v=count(4)),
        Input("insert", a=floats(3, 4), k=0, i=ints([1]), v=count(2, 4)),
    ],
    "a.insert(k, [n], v.insert_axis(Axis(k)))": [Input(a=floats(3, 3), k=k, n=-1, v=count(3)) for k in (0, 1)],
    "a.insert(k, vec![n; v.len_of(Axis(k))], &v)": [Input(a=floats(2, 2), k=k, n=1, v=count(2, 2)) for k in (0, 1)],
    "let [x, y] = a.unbind_array(k)?; (x, y)": [Input(a=floats(2, 3, 2), k=-1), Input(a=floats(2), k=0), AXES[3]],
    "v.sliding_windows(n, m)": [Input(v=floats(8), n=n, m=m) for n, m in [(3, 2), (8, 9), (0, 3)]],
    "a.sliding_windows([h, w], m)": [Input(a=floats(4, 6), h=2, w=3, m=2), Input(a=floats(0, 3), h=0, w=1, m=1)],
    "a.t().as_standard_layout().into_owned()": [Input(a=floats(3, 4)), Input(a=floats(0, 2, dtype=bf16))],
    "a.sort_inplace(k, Sort::Ascending)": LANES,
    "a.sorted_at(k, &i)": [
        Input(a=np.abs(TIED), k=1, i=ints([-1, 0, 20, 20])),
        Input(a=ROWS, k=0, i=ints(1)),
        Input("zeros", a=LONG_ZEROS, k=1, i=ints([1, 50, 77])),
    ],
    "a.sorted_at(k, n)": [
        Input(a=np.abs(TIED), k=1, n=35),
        Input(a=ROWS, k=0, n=1),
        Input("zeros", a=np.array([[0.0, -0.0, 0.0]], f32), k=1, n=0),
    ],
    "a.sorted_at(k, [(n - 1) / 2, n / 2])?.mean_axis(Axis(k)).unwrap()": MEDIANS,
    "a.sorted_at(k, (n - 1) / 2)": [*MEDIANS, Input(a=ROWS, k=0, n=4)],
    "a.argsort_by(k, |x, y| x.abs().cmp(&y.abs()))": [Input(a=ROWS - 5, k=k) for k in (0, -1)],
    "a.max_axis(k)": EXTREMES,
    "a.min_axis(k)": EXTREMES,
    "a.unique_counts()": DISTINCT,
    "let runs = a.unique_consecutive()?; (runs.values, runs.counts)": [
        *DISTINCT[:3],
        Input(a=TIED[1]),
        Input(a=ZEROS),
        Input("nan", a=np.array([1, np.nan, np.nan], f32)),
    ],
    "a.masked_select(!a.isin(&v)?)?.unique()": [
        Input(a=ROWS, v=ints([1, 7])),
        Input(a=ROWS, v=ints([])),
        Input(a=np.abs(TIED), v=np.array([2, np.nan], f32)),
    ],
    "let (i, j) = (e.searchsorted(&x, Side::Right)?, f.searchsorted(&y, Side::Right)?); "
    "let mut h = Array2::<f64>::zeros((e.len() + 1, f.len() + 1)); "
    "h.index_put_reduce(ix![&i, &j], 1.0, Sum)?; h.slice_move(s![1..-1, 1..-1])": [
        Input(x=np.array([0, 1, 1.5, -2, 9, np.nan, 2]), y=np.array([-1, 0.5, 0, 0, 0, 0, 1.9]), **EDGES),
        Input("edge", x=np.array([3.0]), y=np.array([0.0]), **EDGES),
    ],
    "a.cumsum_inplace(k)": [
        Input(a=floats(2, 3, dtype=np.float64), k=0),
        Input(a=ROWS, k=-1),
        Input(a=np.array([100, 20], np.int8), k=0),
        Input("totals", a=LONG_SUM, k=0),
        *OVERFLOWING,
        *RUNNING_16_BIT,
    ],
    "let (keys, groups) = Groups::by_key(&a)?; (keys, groups.order()?)": [
        Input(a=a) for a in [ROWS.ravel(), np.abs(TIED[0]), count(0)]
    ],
    "a.segment_reduce(k, &Groups::from_offsets(&o)?, Max)": [
        *SEGMENTS,
        Input("zeros", a=np.array([0.0, -0.0, -0.0, 0.0], f32), k=0, o=ints([0, 2, 4])),
    ],
    "a.segment_reduce(k, &Groups::from_offsets(&o)?, Sum)": [
        *SEGMENTS,
        Input("segments", a=np.array([1e8, -1e8, 1], f32), k=0, o=ints([0, 3])),
        Input("totals", a=np.array([100, 20], np.int8), k=0, o=ints([0, 2])),
        Input("totals", a=np.array([-0.0], f32), k=0, o=ints([0, 1])),
        Input("overflow", a=ints([2**63 - 1, 1]), k=0, o=ints([0, 2])),
    ],
}
