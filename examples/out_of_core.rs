//! Takes the mean of each group of rows in a file of any size, chunk by chunk, in constant heap.
//!
//! ```python
//! table = np.load(path, mmap_mode="r")
//! for start in tqdm(range(0, len(table), CHUNK)):
//!     groups, values = table[start:start + CHUNK, 0].astype(int), table[start:start + CHUNK, 1:]
//!     np.add.at(sums, groups, values)
//!     np.add.at(counts, groups, 1)
//! ```
//!
//! `cargo run --release --example out_of_core [TABLE.npy]` takes a 2-D `float32` array whose first column numbers
//! the groups from 0 to 65,535. Without one it writes a sample.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::ProgressIterator;
use ndarray::prelude::*;
use ndarray_npy::ViewNpyExt;
use ndarray_ops::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CHUNK: usize = 1 << 16;
const GROUPS: usize = 1 << 16;

/// Returns the groups that occur, and the mean of each.
fn group_means(path: &Path) -> Result<(Array1<usize>, Array2<f64>)> {
    // SAFETY: nothing may change the file while it is mapped.
    let bytes = unsafe { memmap2::Mmap::map(&File::open(path)?)? };
    let table =
        ArrayView2::<f32>::view_npy(&bytes).map_err(|error| format!("expected a 2-D float32 array: {error}"))?;
    if table.ncols() < 2 {
        return Err(
            format!("expected a column of groups and one or more of values, not shape {:?}", table.shape()).into()
        );
    }

    let (mut sums, mut counts) = (Array2::<f64>::zeros((GROUPS, table.ncols() - 1)), Array1::<f64>::zeros(GROUPS));
    for chunk in table.axis_chunks_iter(Axis(0), CHUNK).progress() {
        let groups = chunk.column(0).cast::<u16>()?;
        if let Some((bad, _)) = chunk.column(0).iter().zip(&groups).find(|&(&given, &group)| given != f32::from(group))
        {
            return Err(format!("group {bad} is not a whole number below {GROUPS}").into());
        }
        sums.par_index_add(0, &groups, chunk.slice(s![.., 1..]).par_cast::<f64>()?)?;
        counts.index_add(0, &groups, 1.0)?;
    }
    let occurs = counts.mapv(|count| count > 0.0);
    let means = sums.compress(0, &occurs)? / counts.masked_select(&occurs)?.insert_axis(Axis(1));
    Ok((occurs.argwhere()?.remove_axis(Axis(1)), means))
}

/// Writes 48 MB in which column `c` of group `g` is `g * c`, give or take 1 in turn.
fn write_sample(path: &Path) -> Result<()> {
    use ndarray_npy::ViewMutNpyExt;

    std::fs::create_dir_all(path.parent().unwrap())?;
    let file = File::options().read(true).write(true).create(true).truncate(true).open(path)?;
    ndarray_npy::write_zeroed_npy::<f32, _>(&file, (3_000_000, 4))?;
    // SAFETY: nothing else uses the file while it is mapped.
    let mut bytes = unsafe { memmap2::MmapMut::map_mut(&file)? };
    for ((row, column), value) in ArrayViewMut2::<f32>::view_mut_npy(&mut bytes)?.indexed_iter_mut() {
        let (group, noise) = ((row % 5) as f32, if row / 5 % 2 == 0 { 1.0 } else { -1.0 });
        *value = if column == 0 { group } else { group * column as f32 + noise };
    }
    Ok(())
}

fn run() -> Result<()> {
    let given = std::env::args_os().nth(1).map(PathBuf::from);
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes/table.npy");
    if given.is_none() {
        write_sample(&sample)?;
    }
    let path = given.as_ref().unwrap_or(&sample);
    let (groups, means) = group_means(path).map_err(|error| format!("{}: {error}", path.display()))?;
    println!("groups {groups}\nmeans\n{means:.3}");
    if given.is_none() {
        assert_eq!(means, Array2::from_shape_fn((5, 3), |(group, column)| (group * (column + 1)) as f64));
    }
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
