//! Arrays beyond the caches, which are prefetched and written past them.

use ndarray::prelude::*;
use ndarray::{Slice, Zip};
use ndarray_ops::{Error, Result, par_cat_cast, prelude::*};

/// A little over 16 MiB of them, which is beyond every threshold for far memory.
const LEN: usize = 2_200_003;

fn numbered(len: usize) -> Vec<u64> {
    (0..len as u64).collect()
}

fn is_numbered<D: Dimension>(array: &Array<u64, D>) -> bool {
    array.as_slice().unwrap().iter().copied().eq(0..array.len() as u64)
}

#[test]
fn parts_of_any_width_join_and_split() -> Result<()> {
    for widths in [
        &[1, 1][..],
        &[1; 3],
        &[1; 4],
        &[3, 0, 1, 7],
        &[9, 20],
        &[1; 17],
        &[5; 19],
        &[300, 501],
        &[LEN / 2, 1, LEN / 2],
    ] {
        let width = widths.iter().sum::<usize>();
        let whole = Array2::from_shape_vec((LEN / width, width), numbered(LEN / width * width))?;
        let parts: Vec<_> =
            whole.split_sizes(1, widths)?.iter().map(|part| part.tile(&[1, 1])).collect::<Result<_>>()?;
        assert!(is_numbered(&parts.par_cat(1)?), "{widths:?}");

        // A destination that starts within a cache line, between two guards.
        let mut memory = Array1::from_elem(whole.len() + 2, u64::MAX);
        parts.cat_into(1, &mut memory.slice_mut(s![1..-1]).into_shape_with_order(whole.dim())?)?;
        assert!(memory.as_slice().unwrap() == [&[u64::MAX], whole.as_slice().unwrap(), &[u64::MAX]].concat());
        if widths.iter().all(|&width| width == 1) {
            assert!(
                whole.par_unbind_copy(1)?.iter().zip(&parts).all(|(column, part)| column.as_slice() == part.as_slice())
            );
        }
    }
    Ok(())
}

#[test]
fn stepped_parts_join_in_bands() -> Result<()> {
    let whole = Array2::from_shape_vec((LEN / 5, 5), numbered(LEN / 5 * 5))?;
    let columns = whole.unbind(1)?;
    assert!(is_numbered(&columns.stack(1)?) && is_numbered(&columns.par_stack(1)?));
    Ok(())
}

#[test]
fn mixed_types_join() -> Result<()> {
    let whole = Array2::from_shape_vec((LEN / 5, 5), numbered(LEN / 5 * 5))?;
    let (left, right) = (whole.slice(s![.., ..2]).cast::<f32>()?, whole.slice(s![.., 2..]).cast::<i32>()?);
    assert!(is_numbered(&par_cat_cast(&[&left, &right], 1)?));
    Ok(())
}

#[test]
fn conversions_fill_a_far_destination_and_nothing_around_it() -> Result<()> {
    for (width, margin) in [(LEN, 0), (25, 3), (1000, 1), (1025, 1)] {
        let shape = (LEN / width, width);
        let wider = Array2::from_shape_fn((shape.0, width + margin), |(row, col)| (row * width + col) as u32);
        let numbers = wider.slice(s![.., ..width]);
        assert!(is_numbered(&numbers.par_cast()?), "rows of {width}");

        let mut memory = Array1::from_elem(numbers.len() + 2, u64::MAX);
        numbers.cast_into(&mut memory.slice_mut(s![1..-1]).into_shape_with_order(shape)?)?;
        let expected = [u64::MAX].into_iter().chain(0..numbers.len() as u64).chain([u64::MAX]);
        assert!(memory.into_iter().eq(expected), "rows of {width}");
    }
    Ok(())
}

#[test]
fn rows_that_share_cache_lines_fill_a_far_destination_and_nothing_around_it() -> Result<()> {
    for width in [32, 37, 128] {
        let table = Array2::from_shape_vec((500, width), numbered(500 * width))?;
        let index = Vec::from_iter((0..LEN / width).map(|k| k * 7 % 500));
        let mut memory = Array1::from_elem(index.len() * width + 2, u64::MAX);
        let mut out = memory.slice_mut(s![1..-1]).into_shape_with_order((index.len(), width))?;
        table.par_index_select_into(0, &index, &mut out)?;
        assert!(out == table.select(Axis(0), &index), "rows of {width}");
        assert!(memory[0] == u64::MAX && memory.last() == Some(&u64::MAX));

        let times = LEN / table.len() + 1;
        let expected = Array2::from_shape_fn((500, times * width), |(row, col)| table[[row, col % width]]);
        assert!(table.tile(&[1, times])? == expected, "rows of {width}");
    }
    Ok(())
}

#[test]
fn long_rows_are_taken_and_rolled() -> Result<()> {
    let a = Array2::from_shape_vec((LEN / 1001, 1001), numbered(LEN / 1001 * 1001))?;
    let backwards = Array1::from_iter((0..a.nrows()).rev());
    assert!(is_numbered(&a.slice_axis(Axis(0), Slice::new(0, None, -1)).par_index_select(0, &backwards)?));
    assert!(is_numbered(&a.roll(1, 3)?.par_roll(1, -3)?));
    Ok(())
}

#[test]
fn far_slots_are_updated_and_picked() -> Result<()> {
    for width in [1, 3, 40] {
        let rows = 1_100_000 / width;
        let index = Array1::from_iter((0..rows).map(|k| k * 7919 % rows));
        let (mut sums, values) =
            (Array2::zeros((rows, width)), Array2::from_shape_fn((rows, width), |(row, col)| (row + col) as f64));
        sums.index_add(0, &index, &values)?;
        sums.par_index_add(0, &index, &values)?;
        assert!(Zip::from(&index).and(values.rows()).all(|&row, values| sums.row(row) == &values * 2.0));
        assert!(sums.par_index_select(0, &index)? == &values * 2.0);
        let rare = Array1::from_shape_fn(rows, |row| row % 97 == 0);
        assert!(values.compress(0, &rare)? == values.slice(s![..;97, ..]));
    }
    Ok(())
}

#[test]
fn far_matrices_are_turned_padded_and_masked() -> Result<()> {
    let column_major =
        Array4::from_shape_fn((1100, 3, 7, 9).f(), |(n, c, h, w)| (((n * 3 + c) * 7 + h) * 9 + w) as u64);
    assert!(is_numbered(&column_major.cast()?));
    let padded = column_major.pad(&[(0, 0), (0, 0), (1, 1), (1, 1)], Pad::Constant(0))?;
    assert!(padded.slice(s![.., .., 1..-1, 1..-1]) == column_major && padded.sum() == column_major.sum());
    let even = column_major.as_standard_layout().mapv(|number| number % 2 == 0);
    assert!(is_numbered(&(column_major.masked_select(&even)? / 2)));
    Ok(())
}

#[test]
fn runs_are_moved_across_a_column_major_array_with_a_short_first_axis() -> Result<()> {
    let numbers = Array4::from_shape_fn((2, 9, 31, 30).f(), |(n, c, h, w)| (((n * 9 + c) * 31 + h) * 30 + w) as u64);
    let is_picked = |number: u64| number % 110 < 70;
    let mask = numbers.as_standard_layout().mapv(is_picked);
    let picked = numbers.masked_select(&mask)?;
    assert!(picked.iter().copied().eq((0..numbers.len() as u64).filter(|&number| is_picked(number))));
    let mut written = Array4::from_elem(numbers.dim().f(), 1);
    written.masked_scatter(&mask, &picked)?;
    assert!(written == numbers.mapv(|number| if is_picked(number) { number } else { 1 }));
    Ok(())
}

#[test]
fn column_major_tables_are_picked_a_window_at_a_time() -> Result<()> {
    // Rows in no order, of a table whose columns together outgrow the cache.
    let table = Array2::from_shape_fn((9001, 50).f(), |(row, col)| (row * 50 + col) as u64);
    let rows: Vec<usize> = (0..3000).map(|k| k * k % 9001).collect();
    assert!(table.index_select(0, &rows)? == table.select(Axis(0), &rows));
    let counts = Array1::from_shape_fn(9001, |row| row % 3);
    let repeated: Vec<usize> = (0..9001).flat_map(|row| vec![row; counts[row]]).collect();
    assert!(table.repeat_interleave(0, &counts)? == table.select(Axis(0), &repeated));

    // A single pick, along a pitch that reaches few sets of the cache.
    let batch = Array4::from_shape_fn((4, 8, 32, 70).f(), |(n, c, h, w)| (((n * 8 + c) * 32 + h) * 70 + w) as u64);
    assert!(batch.compress(0, [false, false, true, false])? == batch.select(Axis(0), &[2]));

    // Columns that alternate in the values, and whose sum depends on their order.
    let columns = [2, 0, 2, 1, 2];
    let values = Array2::from_shape_fn((5003, 5), |(row, pick)| 1.0 / (1 + row * 5 + pick) as f32);
    let mut sums = Array2::<f32>::zeros((5003, 3).f());
    let mut expected = sums.clone();
    sums.index_add(1, columns, &values)?;
    for (&col, values) in columns.iter().zip(values.columns()) {
        expected.column_mut(col).zip_mut_with(&values, |sum, value| *sum += value);
    }
    assert!(sums == expected);
    Ok(())
}

/// The table is beyond the caches, where only sorted indices are read in place.
#[test]
fn sorted_indices_sweep_a_far_table() -> Result<()> {
    const CELLS: usize = 1_200_000;
    let cells = Array1::from_shape_fn(CELLS / 4, |k| k / 3 * 12);
    let mut index = cells.mapv(|cell| cell as i64);
    index[20_001] -= CELLS as i64;
    let values = Array1::from_shape_fn(cells.len(), |k| 1.0 / (1 + k % 1013) as f64);
    let mut expected = Array1::from_shape_fn(CELLS, |k| k as f64);
    let mut sums = expected.clone();
    cells.iter().zip(&values).for_each(|(&cell, value)| expected[cell] += value);
    sums.index_put_reduce(ix![&index], &values, ndarray_ops::reduce::Sum)?;
    assert!(sums == expected);
    assert!(sums.take(0, &index)? == cells.mapv(|cell| expected[cell]));
    Ok(())
}

#[test]
fn far_rows_are_padded_with_their_edges() -> Result<()> {
    let a = Array3::from_shape_fn((4700, 14, 64), |(i, j, k)| (i * 896 + j * 64 + k) as u32);
    let edge = |at: usize, len: usize| at.clamp(1, len) - 1;
    let expected = Array3::from_shape_fn((4700, 16, 66), |(i, j, k)| a[[i, edge(j, 14), edge(k, 64)]]);
    assert!(a.pad(&[(0, 0), (1, 1), (1, 1)], Pad::Edge)? == expected);

    // So many rows in each plane that they are put together on the stack.
    let a = Array3::from_shape_fn((150, 301, 99), |(i, j, k)| ((i * 301 + j) * 99 + k) as u32);
    let expected = Array3::from_shape_fn((150, 303, 101), |(i, j, k)| a[[i, edge(j, 301), edge(k, 99)]]);
    assert!(a.par_pad(&[(0, 0), (1, 1), (1, 1)], Pad::Edge)? == expected);
    let framed = a.pad(&[(0, 0), (0, 0), (2, 1)], Pad::Constant(u32::MAX))?;
    assert!(framed.slice(s![.., .., 2..-1]) == a);
    assert_eq!(framed.iter().filter(|&&value| value == u32::MAX).count(), 150 * 301 * 3);
    Ok(())
}

#[test]
fn one_flag_chooses_a_whole_row() -> Result<()> {
    for (rows, width) in [(7, 12), (LEN / 13, 13), (50, 300)] {
        let a = Array2::from_shape_vec((rows, width), numbered(rows * width))?;
        let wider = Array2::from_shape_fn((rows, width + 2), |(row, col)| !(row * width + col) as u64);
        let flags = Array2::from_shape_fn((rows, 1), |(row, _)| [0, 1, 6].contains(&(row % 7)));
        for other in [wider.slice(s![.., 1..-1]), wider.slice(s![.., ..1]), wider.slice(s![..1, 2..])] {
            let expected = Zip::from(&a)
                .and_broadcast(&flags)
                .and_broadcast(other)
                .map_collect(|&yes, &flag, &no| if flag { yes } else { no });
            assert!(flags.if_else(&a, other)? == expected);
            assert!((!&flags).par_if_else(other, &a)? == expected);
        }
    }
    Ok(())
}

#[test]
fn one_long_row_is_copied_whatever_its_place_in_a_page() -> Result<()> {
    let a = Array1::from_vec(numbered(100_003));
    let mut memory = Array1::zeros(a.len() + 600);
    for start in (0..600).step_by(37) {
        memory.fill(u64::MAX);
        [a.view()].cat_into(0, &mut memory.slice_mut(s![start..start + a.len()]))?;
        assert!(memory.slice(s![start..start + a.len()]) == a);
        assert_eq!(memory.iter().filter(|&&guard| guard == u64::MAX).count(), 600);
    }
    Ok(())
}

#[test]
fn far_indices_pick_from_a_near_table_and_a_bad_one_is_found_anywhere() -> Result<()> {
    const SLOTS: usize = 20_000;
    let mut index = Array1::from_shape_fn(55 * SLOTS, |k| k % SLOTS * 7919 % SLOTS);
    let values = index.mapv(|slot| slot as u64);
    assert!(Array1::from_vec(numbered(SLOTS)).index_select(0, &index)? == values);
    let mut sums = Array1::zeros(SLOTS);
    sums.index_add(0, &index, &values)?;
    for place in [0, 127, 128, 20_001, index.len() / 2, index.len() - 1] {
        let good = std::mem::replace(&mut index[place], SLOTS);
        assert!(matches!(sums.index_add(0, &index, &values), Err(Error::IndexOutOfRange { .. })), "{place}");
        index[place] = good;
    }
    assert!(sums == Array1::from_vec(numbered(SLOTS)) * 55);
    Ok(())
}

#[test]
fn any_number_of_rows_share_one_index_on_the_last_axis() -> Result<()> {
    // Lists that are folded, that are not, and that are cut. The wide rows are paired in several batches.
    for (rows, width, picks) in [(4, 300, 101), (7, 300, 2051), (1001, 12, 7), (203, 2000, 503)] {
        let index = Vec::from_iter((0..picks).map(|k| k * k % width));
        let values = Array2::from_shape_fn((rows, picks), |(row, pick)| 1.0 / (1 + row * picks + pick) as f32);
        let [mut sums, mut copies, mut expected_sums, mut expected_copies] =
            [(); 4].map(|()| Array2::<f32>::ones((rows, width)));
        sums.index_add(1, &index, &values)?;
        copies.index_copy(1, &index, &values)?;
        for (&col, values) in index.iter().zip(values.columns()) {
            expected_sums.column_mut(col).zip_mut_with(&values, |sum, value| *sum += value);
            expected_copies.column_mut(col).assign(&values);
        }
        assert!(sums == expected_sums && copies == expected_copies, "{rows} rows");
        assert!(sums.index_select(1, &index)? == sums.select(Axis(1), &index), "{rows} rows");
    }
    Ok(())
}

#[test]
fn threads_share_a_mask_of_a_column_major_array_however_short_its_first_axis() -> Result<()> {
    for height in [8, 9, 17, 45, 100] {
        let shape = (height, 50, 10_000 / height);
        let numbers = Array3::from_shape_fn(shape.f(), |(i, j, k)| ((i * shape.1 + j) * shape.2 + k) as u64);
        let mask = numbers.as_standard_layout().mapv(|number| number * number % 7 < 2);
        let picked = numbers.par_masked_select(&mask)?;
        assert!(picked.iter().eq(numbers.iter().zip(&mask).filter_map(|(number, &flag)| flag.then_some(number))));
        let mut written = Array3::from_elem(shape.f(), u64::MAX);
        written.par_masked_scatter(&mask, &picked)?;
        assert!(written == Zip::from(&numbers).and(&mask).map_collect(|&n, &flag| if flag { n } else { u64::MAX }));
    }
    Ok(())
}

#[test]
fn points_of_a_middling_table_are_picked_in_any_order_and_a_bad_one_is_found_anywhere() -> Result<()> {
    // The larger table is read in place only by points that ascend.
    for (side, step) in [(601, 7919), (601, 1), (1103, 1)] {
        let len = side * side;
        let flat = Array1::from_vec(numbered(len));
        let table = flat.to_shape((side, side)).unwrap();
        let cells = Array1::from_shape_fn(len.max(700_001), |k| k as i64 * step % len as i64);
        let expected = cells.mapv(|cell| cell as u64);
        let (rows, mut cols) = (&cells / side as i64, &cells % side as i64);
        assert!(flat.index_select(0, &cells)? == expected);
        let mut sums = Array1::<u64>::zeros(len);
        sums.index_add(0, &cells, &expected)?;
        cells.for_each(|&cell| sums[cell as usize] -= cell as u64);
        assert!(sums.iter().all(|&rest| rest == 0));
        for place in [0, 95, 96, 8191, cells.len() / 2, cells.len() - 1] {
            let good = std::mem::replace(&mut cols[place], i64::MAX);
            assert!(matches!(table.index_get(ix![&rows, &cols]), Err(Error::IndexOutOfRange { .. })), "{place}");
            cols[place] = good;
        }
        cols[20_001] -= side as i64;
        assert!(table.index_get(ix![&rows, &cols])? == expected.into_dyn());
    }
    Ok(())
}
