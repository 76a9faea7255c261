//! Takes the mean of each group of rows in a file of any size, chunk by chunk, in heap that follows the groups.
//!
//! ```python
//! table = np.load(path, mmap_mode="r")
//! for start in tqdm(range(0, len(table), CHUNK)):
//!     groups, values = table[start:start + CHUNK, 0].astype(int), table[start:start + CHUNK, 1:]
//!     np.add.at(sums, groups, values)
//!     np.add.at(counts, groups, 1)
//! ```
//!
//! `cargo run --release --example out_of_core [TABLE.npy]`

mod npy;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use indicatif::ProgressIterator;
use ndarray::prelude::*;
use ndarray_npy::ViewMutNpyExt;
use ndarray_ops::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Counted in elements, so that a wide table takes no more memory than a narrow one.
const CHUNK_ELEMENTS: usize = 1 << 18;

/// Saves a row for each group in target/recipes/means.npy: the group's number, then its mean of each other column.
#[derive(Parser)]
struct Arguments {
    /// A .npy file of a 2-D array of real numbers, whose first column numbers the groups [default: a sample]
    table: Option<PathBuf>,
}

/// A row for each group that occurs, in ascending order: its number, then its means.
fn group_means(path: &Path) -> Result<Array2<f64>> {
    let table = npy::Table::open(path)?;
    let (height, width) = table.shape;
    if width < 2 {
        return Err(format!("expected a column of groups and one or more of values, not [{height}, {width}]").into());
    }

    // A group gets a row of `sums` when it first occurs.
    let mut row_of_group = BTreeMap::new();
    let mut sums = Array2::zeros((0, width));
    let step = CHUNK_ELEMENTS.div_ceil(width);
    for start in (0..height).step_by(step).progress() {
        let mut chunk = table.rows(start..height.min(start + step))?;
        let found = chunk.column(0).par_unique_all()?;
        let mut rows = Vec::with_capacity(found.values.len());
        for (number, first) in found.values.into_iter().zip(found.first) {
            let group = number as u32;
            if f64::from(group) != number {
                let (row, most) = (start + first, u32::MAX);
                return Err(format!("row {row}: group {number} is not a whole number from 0 to {most}").into());
            }
            let next_row = row_of_group.len();
            rows.push(*row_of_group.entry(group).or_insert(next_row));
        }
        sums.append(Axis(0), Array2::zeros((row_of_group.len() - sums.nrows(), width)).view())?;
        // Summed like the other columns, these ones count the rows of each group.
        chunk.column_mut(0).fill(1.0);
        sums.par_index_add(0, aview1(&rows).take(0, &found.inverse)?, &chunk)?;
    }

    let (groups, rows): (Vec<u32>, Vec<usize>) = row_of_group.into_iter().unzip();
    let mut means = sums.index_select(0, &rows)? / sums.slice(s![.., ..1]).index_select(0, &rows)?;
    aview1(&groups).cast_into(&mut means.column_mut(0))?;
    Ok(means)
}

/// Writes 48 MB in which column `c` of group `g` is `g * c`, give or take 1 in turn.
fn write_sample(path: &Path) -> Result<()> {
    let file = File::options().read(true).write(true).create(true).truncate(true).open(path)?;
    ndarray_npy::write_zeroed_npy::<f32, _>(&file, (3_000_000, 4))?;
    // SAFETY: nothing else uses the file while it is mapped.
    let mut bytes = unsafe { memmap2::MmapMut::map_mut(&file)? };
    for ((row, column), value) in ArrayViewMut2::<f32>::view_mut_npy(&mut bytes)?.indexed_iter_mut() {
        let group = (row % 5) as f32;
        let noise = if row / 5 % 2 == 0 { 1.0 } else { -1.0 };
        *value = if column == 0 { group } else { group * column as f32 + noise };
    }
    Ok(())
}

fn run() -> Result<()> {
    let given = Arguments::parse().table;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes");
    std::fs::create_dir_all(&folder)?;
    let sample = folder.join("table.npy");
    if given.is_none() {
        write_sample(&sample)?;
    }
    let table = given.as_ref().unwrap_or(&sample);
    let means = group_means(table).map_err(|error| format!("{}: {error}", table.display()))?;
    if given.is_none() {
        assert_eq!(means, Array2::from_shape_fn((5, 4), |(group, column)| (group * column.max(1)) as f64));
    }

    let path = folder.join("means.npy");
    ndarray_npy::write_npy(&path, &means)?;
    println!("{means:.3}\neach group, then its means: {}", path.display());
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
