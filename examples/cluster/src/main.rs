//! Takes the mean of each group of rows over several machines, with the same bits on any number of processes.
//!
//! ```python
//! share = np.array_split(np.load(path, mmap_mode="r"), world.size)[world.rank].astype(float)
//! owners = share[:, 0] % world.size
//! rows = np.concatenate(world.alltoall([share[owners == rank] for rank in range(world.size)]))
//! groups, inverse, counts = np.unique(rows[:, 0], return_inverse=True, return_counts=True)
//! means = np.stack([groups] + [np.bincount(inverse, column) / counts for column in rows.T[1:]], 1)
//! gathered = world.gather(means)
//! ```
//!
//! Partial sums would be less to send, but their rounding would depend on the number of processes. So the rows
//! themselves travel, and one process adds up each group in the order of the file.
//!
//! It needs MPI and libclang: on Debian, `apt-get install libopenmpi-dev openmpi-bin libclang-dev`. In this folder:
//!
//! `cargo build --release && mpirun -n 2 target/release/cluster [TABLE.npy] [--output MEANS.npy]`

#[path = "../../npy/mod.rs"]
mod npy;

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use atomicwrites::{AllowOverwrite, AtomicFile};
use clap::Parser;
use mpi::datatype::{Partition, PartitionMut};
use mpi::{Count, topology::SimpleCommunicator as World, traits::*};
use ndarray::prelude::*;
use ndarray_npy::WriteNpyExt;
use ndarray_ops::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What all the processes together send in one round. Even if one receives it all, it fits MPI's 32-bit counts.
const ROUND_ELEMENTS: usize = 1 << 20;

/// Saves a row for each group: the group's number, then its mean of each other column. Start it with mpirun.
#[derive(Parser)]
struct Arguments {
    /// A .npy file of a 2-D array of real numbers, whose first column numbers the groups [default: a sample]
    table: Option<PathBuf>,
    /// Where the first process saves the result
    #[arg(long, default_value = "target/recipes/cluster_means.npy")]
    output: PathBuf,
}

/// The length and the start of each part of a buffer, as MPI takes them.
fn layout(lengths: &Array1<usize>) -> Result<(Vec<Count>, Vec<Count>)> {
    if lengths.sum() > Count::MAX as usize {
        return Err(format!("{} numbers are more than MPI can exchange at once", lengths.sum()).into());
    }
    let starts = lengths.cumsum(0)? - lengths;
    Ok((lengths.cast()?.to_vec(), starts.cast()?.to_vec()))
}

/// Sends each row to its destination. They arrive in the order of the senders, and each sender's keep their order.
fn exchange(world: &World, rows: &Array2<f64>, destinations: Array1<u32>) -> Result<Array2<f64>> {
    let routes = Groups::new(destinations, world.size() as usize)?;
    let outgoing = rows.index_select(0, routes.order()?)?;
    let sending = routes.counts()? * rows.ncols();
    let mut receiving = Array1::zeros(sending.len());
    world.all_to_all_into(sending.as_slice().unwrap(), receiving.as_slice_mut().unwrap());

    let (lengths, starts) = layout(&sending)?;
    let outbox = Partition::new(outgoing.as_slice().unwrap(), lengths, starts);
    let (lengths, starts) = layout(&receiving)?;
    let mut incoming = Array2::zeros((receiving.sum() / rows.ncols(), rows.ncols()));
    world.all_to_all_varcount_into(&outbox, &mut PartitionMut::new(incoming.as_slice_mut().unwrap(), lengths, starts));
    Ok(incoming)
}

/// The process that owns each group, for the table's rows from `start` on.
fn owners(world: &World, groups: ArrayView1<f64>, start: usize) -> Result<Array1<u32>> {
    if let Some((row, group)) = (start..).zip(groups).find(|&(_, &group)| f64::from(group as u32) != group) {
        return Err(format!("row {row}: group {group} is not a whole number from 0 to {}", u32::MAX).into());
    }
    // Scrambled, so that groups numbered in tens do not all go to one of ten processes.
    Ok(groups.mapv(|group| (group as u32).wrapping_mul(0x9E37_79B9).swap_bytes() % world.size() as u32))
}

/// Adds up, in their order, the rows that have the same first column.
fn merge(rows: &Array2<f64>) -> Result<Array2<f64>> {
    let groups = rows.column(0).unique_all()?;
    let mut sums = Array2::zeros((groups.values.len(), rows.ncols()));
    sums.index_add(0, &groups.inverse, rows)?;
    sums.column_mut(0).assign(&groups.values);
    Ok(sums)
}

/// On the first process, a row for each group in ascending order: its number, then its means. On the others, no rows.
fn group_means(
    world: &World,
    (height, width): (usize, usize),
    read_rows: impl Fn(Range<usize>) -> Result<Array2<f64>>,
) -> Result<Array2<f64>> {
    if width < 2 {
        return Err(format!("expected a column of groups and one or more of values, not [{height}, {width}]").into());
    }
    // With a stale copy of the file, a process would wait for rounds that never come.
    let mut agreed = [height, width];
    world.process_at_rank(0).broadcast_into(&mut agreed[..]);
    if agreed != [height, width] {
        return Err(format!("the shape is [{height}, {width}] here, but {agreed:?} on process 0").into());
    }

    let mut sums = Array2::zeros((0, width + 1));
    let mut merged_rows = 0;
    let (rank, processes) = (world.rank() as usize, world.size() as usize);
    let step = ROUND_ELEMENTS.div_ceil(width);
    for round in (0..height).step_by(step) {
        let [start, end] = [rank, rank + 1].map(|rank| round + step.min(height - round) * rank / processes);
        let share = read_rows(start..end)?;
        let arrived = exchange(world, &share, owners(world, share.column(0), start)?)?;
        // Summed like the others, a last column of ones counts the rows of each group.
        sums.append(Axis(0), arrived.pad(&[(0, 0), (0, 1)], Pad::Constant(1.0))?.view())?;
        // Merging sorts every group, so it waits until the rows have doubled.
        if sums.nrows() > 2 * merged_rows {
            sums = merge(&sums)?;
            merged_rows = sums.nrows();
        }
    }
    let sums = merge(&sums)?;
    let mut means = &sums.slice(s![.., ..-1]) / &sums.slice(s![.., -1..]);
    means.column_mut(0).assign(&sums.column(0));

    let gathered = exchange(world, &means, Array1::zeros(means.nrows()))?;
    Ok(gathered.index_select(0, gathered.column(0).argsort(0, Sort::Ascending)?)?)
}

fn group_means_of_file(world: &World, path: &Path) -> Result<Array2<f64>> {
    let table = npy::Table::open(path)?;
    group_means(world, table.shape, |range| table.rows(range))
}

/// Holds the result for a made-up table against a plain loop, bit for bit.
fn group_means_of_sample(world: &World) -> Result<Array2<f64>> {
    let table = Array2::from(Vec::from_iter((0..600_000).map(|row| [f64::from(row % 5), f64::from(row).sqrt()])));
    let means = group_means(world, table.dim(), |range| Ok(table.slice(s![range, ..]).to_owned()))?;
    assert_eq!(means.nrows(), if world.rank() == 0 { 5 } else { 0 });
    for (group, row) in means.outer_iter().enumerate() {
        let values = table.slice(s![group..;5, 1]);
        assert_eq!(row, array![group as f64, values.iter().sum::<f64>() / values.len() as f64]);
    }
    Ok(means)
}

/// The file appears whole, or not at all.
fn save(means: &Array2<f64>, path: &Path) -> Result<()> {
    std::fs::create_dir_all(path.parent().ok_or("it names no file")?)?;
    Ok(AtomicFile::new(path, AllowOverwrite).write(|file| means.write_npy(file))?)
}

fn run(world: &World, Arguments { table, output }: Arguments) -> Result<()> {
    let means = match table {
        Some(path) => group_means_of_file(world, &path).map_err(|error| format!("{}: {error}", path.display()))?,
        None => group_means_of_sample(world)?,
    };
    if world.rank() == 0 {
        save(&means, &output).map_err(|error| format!("cannot save {}: {error}", output.display()))?;
        println!("{means:.3}\neach group, then its means: {}", output.display());
    }
    Ok(())
}

/// Ends every process. If this one only returned, the others would wait for it for ever.
fn abort(error: impl Display) -> ! {
    let world = World::world();
    // In one write, so that two processes cannot mix their words.
    let line = format!("error on process {}: {error}\n", world.rank());
    eprint!("{line}");
    world.abort(1)
}

fn main() {
    let arguments = Arguments::parse();
    let universe = mpi::initialize().expect("MPI starts only once");
    std::panic::set_hook(Box::new(|panic| abort(panic)));
    if let Err(error) = run(&universe.world(), arguments) {
        abort(error);
    }
}
