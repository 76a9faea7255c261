//! Slices of column-major tables that are picked often. Such a table is turned tile by tile.

use std::fmt::Debug;

use ndarray::prelude::*;
use ndarray::{Slice, Zip};
use ndarray_ops::{Error, Result, prelude::*};
use num_complex::Complex64;

use crate::harness::share_all_work;

/// Each shape with its picked axis. They take one tile or several, of which the last is cut short. Then come five tall
/// ones, and three with a short first axis. The last has rows of many short lines.
const TABLES: [(&[usize], usize); 15] = [
    (&[2, 9], 0),
    (&[37, 2100], 0),
    (&[768, 70], 0),
    (&[50, 31, 45], 0),
    (&[300, 90, 3], 0),
    (&[3, 40, 21, 33], 1),
    (&[769, 9], 0),
    (&[1601, 131], 0),
    (&[900, 7, 5], 0),
    (&[2, 1000, 3, 11], 1),
    (&[5000, 30], 0),
    (&[2, 8, 86, 21], 3),
    (&[3, 5, 70, 33], 2),
    (&[2, 4, 3000], 2),
    (&[30, 5, 9, 12], 3),
];

fn picks_like_ndarray<A: Clone + Default + PartialEq + Debug + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    // The steps go round, so that each table has all three among the five widths.
    let steps = [1, -1, 2].into_iter().cycle().skip(size_of::<A>().ilog2() as usize);
    for ((shape, axis), step) in TABLES.into_iter().zip(steps) {
        let len = shape.iter().product();
        let whole = ArrayD::from_shape_vec(IxDyn(shape).f(), (0..len).map(value).collect())?;
        let table = whole.slice_axis(Axis(axis), Slice::new(0, None, step));
        let cells = table.shape()[axis];
        let case = format!("{shape:?} by steps of {step}");

        let index = Vec::from_iter((0..3 * cells + 1).map(|k| k * k % 2053 % cells));
        let expected = table.select(Axis(axis), &index);
        assert!(table.index_select(axis, &index)? == expected, "{case}");
        assert!(table.par_index_select(axis, &index)? == expected, "{case}");
        let mut out = ArrayD::default(expected.shape());
        table.index_select_into(axis, &index, &mut out.slice_axis_mut(Axis(axis), Slice::new(0, None, -1)))?;
        out.invert_axis(Axis(axis));
        assert!(out == expected, "{case}");

        let counts = Vec::from_iter((0..cells).map(|k| (k + 4) % 7));
        let repeated = Vec::from_iter((0..cells).flat_map(|k| vec![k; counts[k]]));
        let expected = table.select(Axis(axis), &repeated);
        assert!(table.repeat_interleave(axis, &counts)? == expected, "{case}");
        assert!(table.par_repeat_interleave(axis, &counts)? == expected, "{case}");

        let flags = Array1::from_shape_fn(cells, |k| k % 9 != 1);
        let kept = Vec::from_iter((0..cells).filter(|&k| flags[k]));
        assert!(table.compress(axis, &flags)? == table.select(Axis(axis), &kept), "{case}");
    }
    Ok(())
}

#[test]
fn every_width_is_picked_as_ndarray_does() -> Result<()> {
    share_all_work();
    picks_like_ndarray(|k| (k % 251) as u8)?;
    picks_like_ndarray(|k| k as u16)?;
    picks_like_ndarray(|k| k as f32)?;
    picks_like_ndarray(|k| k as i64)?;
    picks_like_ndarray(|k| Complex64::new(k as f64, -1.0))
}

#[test]
fn a_part_of_each_slice_is_picked_from_the_end() -> Result<()> {
    for (rows, cols) in [(40, 900), (1100, 200)] {
        let table = Array2::from_shape_vec((rows, cols).f(), (0..rows * cols).collect())?;
        let len = rows as i32;
        let index = Array1::from_shape_fn(5 * rows, |k| k as i32 % (2 * len) - len);
        let expected = table.select(Axis(0), &index.mapv(|at| at.rem_euclid(len) as usize).to_vec());
        assert!(table.index_get(ix![&index])? == expected.view().into_dyn());
        assert!(table.index_get(ix![&index, ..150])? == expected.slice(s![.., ..150]).into_dyn());
    }
    Ok(())
}

#[test]
fn a_tall_table_is_picked_by_an_index_that_stays_in_one_band() -> Result<()> {
    let table = Array2::from_shape_vec((1000, 150).f(), (0..150_000).collect())?;
    for row in [0, 500, 999] {
        let expected = table.select(Axis(0), &[row; 3000]);
        assert!(table.index_select(0, vec![row; 3000])? == expected);
        assert!(table.index_select(0, arr0(row).broadcast(3000).unwrap())? == expected);
    }
    Ok(())
}

#[test]
fn packed_picks_may_stop_short_and_may_be_bad() -> Result<()> {
    let table = Array4::from_shape_vec((2, 9, 40, 30).f(), (0..21_600).collect())?;
    let mut index = Vec::from_iter((0..50).map(|k| k * k % 37));
    let expected = table.select(Axis(2), &index);
    assert!(table.index_get(ix![.., ..7, &index, ..25])? == expected.slice(s![.., ..7, .., ..25]).into_dyn());
    index[49] = 40;
    assert!(matches!(table.index_select(2, &index), Err(Error::IndexOutOfRange { index: 40, axis: 2, .. })));
    Ok(())
}

#[test]
fn a_bad_index_is_named_and_nothing_is_written() {
    share_all_work();
    for (rows, cols) in [(40, 3000), (1000, 140)] {
        let table = Array2::<u16>::ones((rows, cols).f());
        let index = Array1::from_shape_fn(3 * rows, |k| if k == 3 * rows - 10 { rows } else { k % rows });
        let mut out = Array2::zeros((3 * rows, cols));
        for error in [
            table.index_select(0, &index).unwrap_err(),
            table.par_index_select(0, &index).unwrap_err(),
            table.index_select_into(0, &index, &mut out).unwrap_err(),
        ] {
            let Error::IndexOutOfRange { index, axis, len, .. } = error else { panic!("{error}") };
            assert_eq!((index, axis, len), (rows as i128, 0, rows));
        }
        assert!(out.iter().all(|&slot| slot == 0));
    }
}

#[test]
fn many_turned_parts_are_stacked_on_the_last_axis_and_split_again() -> Result<()> {
    share_all_work();
    let whole = Array4::from_shape_vec((37, 7, 20, 9), (0..46_620).collect())?;
    for order in [[2, 1, 0], [1, 2, 0], [0, 2, 1]] {
        let mut parts = Vec::from_iter(whole.outer_iter().map(|part| part.permuted_axes(order)));
        let expected = ndarray::stack(Axis(3), &parts)?;
        assert!(parts.stack(3)? == expected && parts.par_stack(3)? == expected, "{order:?}");

        let mut outs = Vec::from_iter(parts.iter().map(|part| part.map(|_| 0)));
        expected.as_standard_layout().par_unbind_into(3, &mut outs)?;
        assert!(outs == parts, "{order:?}");

        // One part that lies otherwise must not be read as if it were like the rest.
        parts[20].invert_axis(Axis(1));
        assert!(parts.stack(3)? == ndarray::stack(Axis(3), &parts)?, "{order:?}");
    }
    Ok(())
}

/// Lines are turned in bands, which end with the first long axis and may have a step.
#[test]
fn a_mask_covers_a_column_major_array_with_short_first_axes() -> Result<()> {
    share_all_work();
    for shape in [[38, 3, 9, 31], [2, 37, 9, 31], [3, 9, 20, 15], [1, 70, 2, 150]] {
        let table = Array4::from_shape_vec(shape.f(), (0..).take(shape.iter().product()).collect::<Vec<u32>>())?;
        let flags = table.mapv(|value| value % 7 < 4).as_standard_layout().into_owned();
        let picked = Array1::from_iter(table.iter().copied().filter(|value| value % 7 < 4));
        assert!(table.masked_select(&flags)? == picked && table.par_masked_select(&flags)? == picked, "{shape:?}");

        let expected = table.mapv(|value| if value % 7 < 4 { value } else { u32::MAX });
        let mut written = [(); 2].map(|()| Array4::from_elem(shape.f(), u32::MAX));
        written[0].masked_scatter(&flags, &picked)?;
        written[1].par_masked_scatter(&flags, &picked)?;
        assert!(written.iter().all(|written| written == expected), "{shape:?}");
    }
    Ok(())
}

#[test]
fn narrow_column_major_parts_join_on_the_last_axis() -> Result<()> {
    share_all_work();
    let part =
        |width: usize| Array3::from_shape_fn((41, 50, width).f(), |(i, j, k)| (i * 50 + j) * 10 + k + width * 50_000);
    let parts = Vec::from_iter((0..10).map(part));
    let mut views = Vec::from_iter(parts.iter().map(|part| part.view()));
    // Columns may lie anywhere. Only the last change keeps them from being turned together.
    for (at, slice) in [(1, s![.., .., ..]), (4, s![.., .., ..;-1]), (9, s![.., .., 1..;2]), (5, s![..;-1, .., ..])] {
        views[at].slice_collapse(slice);
        let expected = ndarray::concatenate(Axis(2), &views)?;
        assert!(views.cat(2)? == expected && views.par_cat(2)? == expected, "part {at}");
    }
    Ok(())
}

/// The columns of each part alternate with those of the others, a few at a time.
#[test]
fn narrow_column_major_parts_join_on_a_middle_axis() -> Result<()> {
    share_all_work();
    let whole = Array4::from_shape_vec((11, 301, 2, 3), (0..19_866).collect::<Vec<u32>>())?;
    let column_major = |part: ArrayView3<'_, u32>| Array3::from_shape_fn(part.dim().f(), |at| part[at]);
    let parts = Vec::from_iter(whole.outer_iter().map(column_major));
    let views = Vec::from_iter(parts.iter().map(|part| part.view()));
    for axis in [1, 2] {
        let expected = ndarray::concatenate(Axis(axis), &views)?;
        assert!(parts.cat(axis)? == expected && parts.par_cat(axis)? == expected, "axis {axis}");
        let expected = ndarray::stack(Axis(axis), &views)?;
        assert!(parts.stack(axis)? == expected && parts.par_stack(axis)? == expected, "axis {axis}");

        let mut outs = vec![Array3::zeros((301, 2, 3).f()); 11];
        expected.as_standard_layout().par_unbind_into(axis, &mut outs)?;
        assert!(outs == parts, "axis {axis}");
    }
    Ok(())
}

/// Both go in bands of the long axis, which is not the outermost in memory.
#[test]
fn a_long_batch_with_its_last_axis_first_is_split_and_repeated() -> Result<()> {
    share_all_work();
    let batch = Array3::from_shape_vec((5, 12_001, 7), (0..420_035).collect::<Vec<u64>>())?.permuted_axes([1, 2, 0]);
    assert!(batch.unbind_copy(1)? == batch.unbind(1)? && batch.par_unbind_copy(1)? == batch.unbind(1)?);
    let table = Array2::from_shape_fn((1001, 40).f(), |(row, col)| (row * 40 + col) as u64);
    assert!(table.repeat_interleave(0, [3])? == Array2::from_shape_fn((3003, 40), |(row, col)| table[[row / 3, col]]));
    Ok(())
}

#[test]
fn tiny_matrices_are_copied_along_the_batch() -> Result<()> {
    let batch = Array3::from_shape_vec((7, 900, 7), (0..44_100).collect::<Vec<u32>>())?.permuted_axes([1, 2, 0]);
    let rolled = Array3::from_shape_fn(batch.dim(), |(n, row, col)| batch[[n, (row + 4) % 7, col]]);
    assert!(batch.roll(1, 3)? == rolled);
    let cropped = rolled.slice(s![.., 0, 1..5]);
    assert!(cropped.repeat_interleave(1, [3])? == Array2::from_shape_fn((900, 12), |(n, col)| cropped[[n, col / 3]]));
    Ok(())
}

/// Sparse masks reach their picks alone, run by run if they have runs. Dense ones turn the table, or the mask in tiles.
#[test]
fn masks_of_any_density_cross_a_column_major_array() -> Result<()> {
    share_all_work();
    let shapes: [&[usize]; 4] = [&[90, 70], &[530, 141], &[38, 5, 9, 31], &[20_000, 3]];
    for (shape, (period, run), step) in
        itertools::iproduct!(shapes, [(30, 1), (9, 1), (9, 40), (2, 1), (2, 40)], [1, -1])
    {
        let case = format!("{shape:?}, one in {period}, runs of {run}, step {step}");
        let numbered = ArrayD::from_shape_vec(shape, (0..).take(shape.iter().product()).collect::<Vec<u64>>())?;
        let flags = numbered.mapv(|k| (k / run * 7919 % 1009) % period == 0);
        let mut table = ArrayD::zeros(IxDyn(shape).f());
        table.slice_axis_inplace(Axis(0), Slice::new(0, None, step));
        table.assign(&numbered);
        let picked = Array1::from_iter(numbered.iter().zip(&flags).filter_map(|(&k, &flag)| flag.then_some(k)));
        assert!(table.masked_select(&flags)? == picked && table.par_masked_select(&flags)? == picked, "{case}");

        let filled = |value| Zip::from(&numbered).and(&flags).map_collect(|&k, &flag| if flag { value } else { k });
        assert!(flags.if_else(arr0(7), &table)? == filled(7), "{case}");
        table.masked_fill(&flags, 7)?;
        assert!(table == filled(7), "{case}");
        assert!(flags.par_if_else(&table, &numbered)? == filled(7), "{case}");
        table.par_masked_fill(&flags, 8)?;
        assert!(table == filled(8), "{case}");
        table.masked_scatter(&flags, &picked)?;
        assert!(table == numbered, "{case}");
    }
    Ok(())
}

#[test]
fn planes_share_the_tiles_of_a_mask() -> Result<()> {
    share_all_work();
    let flags = Array2::from_shape_fn((600, 70), |(row, col)| (row * 31 + col * col) % 3 == 0);
    for planes in [2, 40] {
        let mut table = Array3::<u8>::zeros((planes, 70, 600)).permuted_axes([0, 2, 1]);
        let values = Array2::from_shape_fn((planes, 1), |(plane, _)| plane as u8 + 1);
        table.par_index_put(ix![.., &flags], &values)?;
        let expected = |(plane, row, col)| if flags[[row, col]] { values[[plane, 0]] } else { 0 };
        assert!(table == Array3::from_shape_fn(table.dim(), expected), "{planes} planes");
    }
    Ok(())
}

/// The last tiles are one cell thick, which changes what lies outside their cells and what inside.
#[test]
fn thin_tiles_of_a_mask_fill_every_free_axis() -> Result<()> {
    share_all_work();
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for (order, shape, turned) in itertools::iproduct!(orders, [[129, 513, 3], [513, 129, 3]], [false, true]) {
        let flags = Array3::from_shape_fn([shape[0], shape[1], 1].set_f(turned), |(i, j, _)| (i + j) % 5 != 1);
        let mut in_memory = [0; 3];
        (0..3).for_each(|axis| in_memory[order[axis]] = shape[axis]);
        let mut tables = [(); 2].map(|()| Array3::<u32>::zeros(in_memory).permuted_axes(order));
        tables[0].masked_fill(&flags, 1)?;
        tables[1].par_masked_fill(&flags, 1)?;
        let expected = flags.broadcast(shape).unwrap().mapv(u32::from);
        assert!(tables.iter().all(|table| table == expected), "{shape:?} in the order {order:?}");
    }
    Ok(())
}

/// Counts are served a stretch of cells at a time, and a stretch may have no picks or just one cell.
#[test]
fn counts_may_skip_whole_stretches_of_a_tall_table() -> Result<()> {
    share_all_work();
    for rows in [129, 385, 700] {
        let table = Array2::from_shape_fn((rows, 100).f(), |(row, col)| (row * 100 + col) as u64);
        let counts = Vec::from_iter((0..rows).map(|row| if row == 3 || row == rows - 1 { rows } else { 0 }));
        let expected = table.select(Axis(0), &[vec![3; rows], vec![rows - 1; rows]].concat());
        assert!(table.repeat_interleave(0, &counts)? == expected, "{rows} rows");
        assert!(table.par_repeat_interleave(0, &counts)? == expected, "{rows} rows");
    }
    Ok(())
}

/// Threads cut the long axis here, since the picks or the densest axis would make slivers.
#[test]
fn threads_share_a_table_with_few_columns() -> Result<()> {
    share_all_work();
    let table = Array2::from_shape_fn((1501, 18).f(), |(row, col)| (row * 18 + col) as u32);
    let flags = Array1::from_shape_fn(18, |col| col != 5);
    let cols = Vec::from_iter((0..18).filter(|&col| flags[col]));
    let picked = table.select(Axis(1), &cols);
    assert!(table.par_index_select(1, &cols)? == picked);
    assert!(table.par_compress(1, &flags)? == picked);
    assert!(table.par_repeat_interleave(1, flags.mapv(usize::from))? == picked);

    let mut written = Array2::from_elem(table.dim().f(), u32::MAX);
    written.par_index_put(ix![.., &flags], picked.as_standard_layout())?;
    assert!(written == Array2::from_shape_fn(table.dim(), |at| if flags[at.1] { table[at] } else { u32::MAX }));

    let wide = Array2::from_shape_fn((18, 1501).f(), |(row, col)| (row * 1501 + col) as u32);
    let wrapped = |(row, col): (usize, usize)| wide[[(row + 17) % 18, (col + 1499) % 1501]];
    assert!(wide.par_pad(&[(1, 2), (2, 3)], Pad::Wrap)? == Array2::from_shape_fn((21, 1506), wrapped));
    assert!(wide.par_cast::<u64>()? == wide.mapv(u64::from));
    Ok(())
}

/// Such channels are packed in tiles, of which these take several, with the last of each axis cut short.
#[test]
fn strided_channels_are_stacked_on_the_last_axis() -> Result<()> {
    fn check<A: Clone + Default + PartialEq + Send + Sync>(element: fn(usize) -> A) -> Result<()> {
        let planes = Array3::from_shape_fn((4, 260, 260), |(k, row, col)| element((k * 263 + row) * 269 + col));
        let forms: [fn(ArrayView2<'_, A>) -> ArrayView2<'_, A>; 4] = [
            |plane| plane.slice_move(s![1..130, 2..131]),
            |plane| plane.slice_move(s![..129, ..129]).reversed_axes(),
            |plane| plane.slice_move(s![..258;2, ..258;-2]),
            |plane| plane.slice_move(s![..129;-1, 5..134]),
        ];
        for (count, first, step) in itertools::iproduct!(2..=4, 0..4, [0, 1]) {
            let form = |k: usize| forms[(first + k * step) % 4](planes.index_axis(Axis(0), k));
            let parts = Vec::from_iter((0..count).map(form));
            let expected = ndarray::stack(Axis(2), &parts)?;
            assert!(parts.stack(2)? == expected && parts.par_stack(2)? == expected, "{count} from form {first}");

            let mut memory = Array3::default((131, 129, count));
            parts.par_stack_into(2, &mut memory.slice_mut(s![1..-1, .., ..]))?;
            assert!(memory.slice(s![1..-1, .., ..]) == expected, "{count} from form {first}");
            assert!(memory.slice(s![..;130, .., ..]).iter().all(|guard| *guard == A::default()));
        }
        Ok(())
    }
    share_all_work();
    check(|k| (k % 251) as u8)?;
    check(|k| k as u16)?;
    check(|k| k as u32)
}

/// These are converted in the order of the source, in tiles, and only then turned.
#[test]
fn transposed_arrays_narrow() -> Result<()> {
    share_all_work();
    for (shape, order) in
        itertools::iproduct!([[3, 131, 67], [70, 5, 130], [1, 300, 129]], [[2, 1, 0], [1, 2, 0], [0, 2, 1]])
    {
        let memory = Array3::from_shape_fn(shape, |(k, row, col)| ((k * 307 + row) * 131 + col) as f64 % 251.5);
        for view in [memory.view(), memory.slice(s![.., 1.., 2..]), memory.slice(s![..;-1, ..;2, ..])] {
            let view = view.permuted_axes(order);
            assert!(view.cast::<f32>()? == view.mapv(|value| value as f32), "{shape:?} as {order:?}");
            assert!(view.par_cast::<u8>()? == view.mapv(|value| value as u8), "{shape:?} as {order:?}");

            let (depth, height, width) = view.dim();
            let mut out = Array3::from_elem((depth, height, 2 * width), u16::MAX);
            view.cast_into(&mut out.slice_mut(s![.., .., ..;-2]))?;
            assert!(out.slice(s![.., .., ..;-2]) == view.mapv(|value| value as u16), "{shape:?} as {order:?}");
            assert!(out.slice(s![.., .., ..;2]).iter().all(|&guard| guard == u16::MAX));
        }
    }
    Ok(())
}
