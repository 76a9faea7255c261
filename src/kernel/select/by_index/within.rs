//! Moves only the picks whose cells lie in one range of the table, which takes a scan of all the indices.

use core::ops::RangeInclusive;

use super::decoder::{Decoder, Terms};
use super::job::IndexJob;
use crate::kernel::select::nest::{Picks, Route, StreamRows};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::select::selection::BadIndex;
use crate::simd::index;
use crate::strided::{Grid, chunks};
use crate::tuning::LIST_LEN;

/// Reads the picks whose offsets are `present`, from a table of which only that part exists. `stream_bytes` is the size
/// of the result, in which those picks lie far apart.
///
/// # Safety
/// - The grid is not empty, and the terms have its shape.
/// - With any offset of the terms that is `present` added to its table offset, each position is an element of both arrays.
/// - No other thread is using the slots that those picks write.
pub(in crate::kernel::select) unsafe fn read_present<'a>(
    route: &'a Route<'a>,
    grid: &Grid<2>,
    terms: &Terms<'a>,
    present: RangeInclusive<isize>,
    stream_bytes: usize,
) -> Result<(), BadIndex> {
    let (decoder, mut nest) = Decoder::with_nest(grid, terms, route.direction, route.transfer.op());
    // What is present is in cache.
    nest.spread = 1;
    nest.stream_spread = stream_bytes;
    // SAFETY: the conditions are this function's own.
    unsafe { run(&IndexJob { route, decoder, nest }, present) }
}

/// Checks every index, and moves the picks whose offsets are `wanted`, in order.
///
/// # Safety
/// - The job's invariant holds for the cells at those offsets, at least.
/// - No other thread is using the slots that those picks write.
pub(super) unsafe fn run(job: &IndexJob<'_>, wanted: RangeInclusive<isize>) -> Result<(), BadIndex> {
    let len = job.decoder.len();
    let mut table = OffsetList::new();
    let mut stream = OffsetList::new();
    let mut scanned = [[0; LIST_LEN]; 2];
    let mut kept = 0;
    let mut first_scanned = 0;
    for list in chunks(0..len, LIST_LEN) {
        let [in_table, in_stream] = scanned.each_mut().map(|offsets| &mut offsets[..list.len()]);
        job.decoder.decode(list.start, in_table)?;
        job.decoder.list_stream(&job.nest, list.start, in_stream)?;
        let table = table.first(kept + list.len());
        let stream = stream.first(kept + list.len());
        kept += index::keep_within(&wanted, [in_table, in_stream], [&mut table[kept..], &mut stream[kept..]]);
        if kept >= LIST_LEN || (list.end == len && kept > 0) {
            let stream = StreamRows::Listed(&stream[..kept]);
            let scanned_per_kept = (list.end - first_scanned).div_ceil(kept);
            let next = job.decoder.lookahead(list.end).map(|indices| indices.quickened(scanned_per_kept));
            let picks = Picks { table: &table[..kept], stream, next };
            // SAFETY: `decode` checked the indices, and only the wanted offsets were kept.
            unsafe { job.nest.run(job.route, &job.nest.whole(), picks) };
            kept = 0;
            first_scanned = list.end;
        }
    }
    Ok(())
}
