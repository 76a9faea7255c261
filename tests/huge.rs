//! More than 2^32 elements through each core operator. It takes 13 GB:
//! `cargo test --release --test huge -- --ignored`.
#![cfg(target_pointer_width = "64")]

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};

const ROWS: usize = (1 << 16) + 1;
const WIDTH: usize = (1 << 16) + 1;
const LEN: usize = ROWS * WIDTH;

#[test]
#[ignore = "needs 13 GB of memory and a release build"]
fn nothing_is_counted_in_32_bits() -> Result<()> {
    // 2^32 is no multiple of the width, so an offset that wrapped would land on another value.
    let row = Array1::from_shape_fn(WIDTH, |column| (column % 251) as u8);
    let mut a = vec![row.view(); ROWS].cat(0)?;
    let repeats = |a: &ArrayRef1<u8>, row: &Array1<u8>| {
        a.len() == LEN && a.as_slice().unwrap().chunks(WIDTH).all(|chunk| Some(chunk) == row.as_slice())
    };
    assert!(repeats(&a, &row));

    let mut mask = Array1::from_elem(LEN, true);
    assert!(repeats(&a.masked_select(&mask)?, &row));
    assert!(repeats(&a.par_masked_select(&mask)?, &row));
    assert!(repeats(&a.view().insert_axis(Axis(0)).par_unbind_copy(0)?[0], &row));

    let (last, matrix) = (LEN - 1, (ROWS, WIDTH));
    a.view_mut().into_shape_with_order(matrix)?.par_index_add(0, Array1::from_iter(0..ROWS), 1)?;
    assert!(repeats(&a, &(&row + 1)));
    a.index_add(0, &[last, last], 100)?;
    assert_eq!(a.index_get(ix![&[-1, last as i64]])?, Array1::from_elem(2, row[WIDTH - 1] + 201).into_dyn());

    // So many indices are decoded in vectors, unless an axis or a stride is too long for those.
    let found = a.view().insert_axis(Axis(0)).index_get(ix![&[0; 9], &[[-1, last as i64, -2]; 3].concat()])?;
    assert_eq!(found, aview1(&[[a[last], a[last], a[last - 1]]; 3].concat()).into_dyn());
    let ends = a.slice(s![..;last as isize]).insert_axis(Axis(1)).index_get(ix![&[-1; 9], &[0; 9]])?;
    assert_eq!(ends, Array1::from_elem(9, a[last]).into_dyn());

    mask[last] = false;
    a.index_put(ix![&mask], 7)?;
    a.index_put(ix![&[last]], 7)?;
    assert!(repeats(&a, &Array1::from_elem(WIDTH, 7)));

    // As many updates too. Each slot gets `ROWS` of them, which is 1 modulo 256.
    let (mut counts, columns) = (Array1::<u8>::zeros(WIDTH), Array1::from_iter(0..WIDTH as u32));
    counts.index_put_reduce(
        ix![columns.broadcast(matrix).unwrap()],
        a.view().into_shape_with_order(matrix)?,
        reduce::Sum,
    )?;
    assert!(counts.iter().all(|&count| count == 7));
    Ok(())
}
