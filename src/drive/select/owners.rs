//! Shares a write whose picks may meet: each stripe of the table has one *owner*, which gets its picks in order.
//!
//! The picks go in rounds. First each thread deals a stretch of them into buckets, by their stripes. Then each bucket
//! is written by one thread, stretch by stretch. Stripes repeat, so that skewed or sorted picks fill the buckets evenly.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::cast_slice_mut;

use super::route::{Dense, Route};
use super::walk::{Action, DENSE, TABLE, Walk};
use crate::drive::integers::BLOCK;
use crate::drive::memory::Memory;
use crate::kernel::deal::{Buckets, Deal, MOST_BUCKETS};
use crate::machine::{CACHE_LINE, tuned};
use crate::memory::{Scratch, zeros};
use crate::strided::{Address, chunks};
use crate::threads::{Failure, Workers};

/// Words of positions and values that one thread deals in a round.
const STRETCH_WORDS: usize = 1 << 16;
/// Bytes up to which a row of values travels with its position. A longer one fills its cache lines where it lies.
const CARRIED_ROW: usize = CACHE_LINE / 2;

/// A stretch of picks, bucket by bucket.
struct Dealt<'a> {
    /// The places of a bucket go from the end of the one before it to its next free one.
    buckets: Buckets,
    /// Even shares were too small, so the picks of each bucket are counted first.
    is_uneven: bool,
    positions: &'a mut [u64],
    /// The values of each pick, or else where they lie.
    payload: &'a mut [u64],
}

struct Dealer<'a> {
    route: Route<'a>,
    buckets: Buckets,
    /// The bytes of a row of values and the distance between two, if they travel.
    carried: Option<(usize, isize)>,
}

/// Says whether all the indices were valid, unless there is no memory to deal them.
///
/// # Safety
/// No tally picks in the walk, which is ready for the action on these workers.
pub(super) unsafe fn run(walk: &Walk<'_>, action: Action, workers: Workers) -> Option<bool> {
    let dealer = Dealer::new(walk, action, workers);
    let count = dealer.route.decoder.picks.len();
    let words = 1 + dealer.carried.map_or(1, |(bytes, _)| bytes.div_ceil(size_of::<u64>()));
    let stretch = (tuned(STRETCH_WORDS) / words).min(count.div_ceil(workers.count()));
    // Each bucket has a quarter more places than its even share, and a few for chance.
    let places = stretch + stretch / 4 + tuned(40) * dealer.buckets.count;
    let mut room = zeros::<u64>(workers.count() * places * words).ok()?;
    let lists = room.chunks_mut(places * words).map(|room| room.split_at_mut(places));
    let dealt = |(positions, payload)| Dealt { buckets: dealer.buckets.clone(), is_uneven: false, positions, payload };
    let mut all: Vec<Dealt<'_>> = lists.map(dealt).collect();
    let failure = Failure::default();
    for round in chunks(0..count, stretch * workers.count()) {
        let dealt = &mut all[..round.len().div_ceil(stretch)];
        workers.for_each(dealt.iter_mut().enumerate(), |(k, dealt)| {
            let start = round.start + k * stretch;
            // SAFETY: they are picks of the route, whose values nothing writes.
            failure.note_unless(unsafe { dealer.deal(start..round.end.min(start + stretch), dealt) });
        });
        if failure.has_happened() {
            return Some(false);
        }
        workers.each(dealer.buckets.count, &|bucket| {
            // SAFETY: different positions are different slots, and each has one bucket, so no other thread writes these.
            dealt.iter().for_each(|dealt| failure.note_unless(unsafe { dealer.write(dealt, bucket) }));
        });
    }
    Some(!failure.has_happened())
}

impl<'a> Dealer<'a> {
    fn new(walk: &Walk<'a>, action: Action, workers: Workers) -> Self {
        let route = Route::for_listing(walk, action);
        let (scale, values) = (route.decoder.scale, walk.memories[DENSE]);
        // Threads that write a stripe each share no cache line, and no line that a prefetcher brings along.
        let buckets = (2 * workers.count()).next_power_of_two().min(MOST_BUCKETS);
        let pitch = (scale.pitch.unsigned_abs() * walk.memories[TABLE].size).max(1);
        let shift = (tuned(64 * CACHE_LINE) / pitch).min(scale.len / buckets).max(1).ilog2();
        let bytes = if route.row.strides[DENSE] == 0 { 1 } else { route.row.len } * values.size;
        let travels = values.is_plain && route.planes.dims.is_empty() && bytes <= CARRIED_ROW;
        let carried = route.picked.operand(DENSE).flat_stride().filter(|_| travels).map(|pitch| (bytes, pitch));
        Self { route, buckets: Buckets { shift, count: buckets, next: [0; _], ends: [0; _] }, carried }
    }

    /// Says whether the indices were valid.
    ///
    /// # Safety
    /// The picks are the route's, and nothing writes its values.
    unsafe fn deal(&self, picks: Range<usize>, dealt: &mut Dealt<'_>) -> bool {
        let (decoder, values) = (&self.route.decoder, self.route.memories[DENSE]);
        let Dealt { buckets, is_uneven, positions: dealt_positions, payload } = dealt;
        let mut lens = [if *is_uneven { 0 } else { dealt_positions.len() / buckets.count }; MOST_BUCKETS];
        if *is_uneven {
            decoder.all_among(picks.clone(), tuned(BLOCK), &mut |_, positions| {
                positions.iter().for_each(|&position| lens[buckets.of(position)] += 1);
                true
            });
        }
        let mut end = 0;
        for (bucket, len) in lens.into_iter().enumerate().take(buckets.count) {
            (buckets.next[bucket], buckets.ends[bucket]) = (end, end + len);
            end += len;
        }
        let mut stage = Scratch::default();
        let mut has_room = true;
        let are_valid = decoder.all_among(picks.clone(), tuned(BLOCK), &mut |first, positions| {
            let (values, pitch, bytes) = match self.carried {
                Some((bytes, pitch)) => (
                    values.address(self.route.planes.origin[DENSE] + first as isize * pitch),
                    values.bytes(pitch),
                    bytes,
                ),
                None => {
                    let sources = stage.stage(positions.len());
                    self.route.picked.operand(DENSE).list(first..first + positions.len(), sources);
                    (Address::of(sources.as_ptr()), size_of::<u64>() as isize, size_of::<u64>())
                }
            };
            let deal = Deal {
                positions,
                values,
                pitch,
                bytes,
                buckets,
                dealt_positions,
                dealt_values: cast_slice_mut(payload),
            };
            // SAFETY: each pick has so many bytes there: its row of primitives, or its source.
            has_room = unsafe { deal.run() };
            has_room
        });
        if has_room || core::mem::replace(is_uneven, true) {
            return are_valid;
        }
        // SAFETY: the conditions are the same.
        unsafe { self.deal(picks, dealt) }
    }

    /// # Safety
    /// The route's walk is ready for its action on the rows of this bucket, and the picks were dealt from it.
    unsafe fn write(&self, dealt: &Dealt<'_>, bucket: usize) -> bool {
        let places = bucket.checked_sub(1).map_or(0, |before| dealt.buckets.ends[before])..dealt.buckets.next[bucket];
        let mut planes = self.route.planes.clone();
        let mut dense =
            Dense { memory: self.route.memories[DENSE], pitch: 0, step: self.route.row.strides[DENSE], sources: None };
        match self.carried {
            _ if places.is_empty() => return true,
            Some((bytes, _)) => {
                dense.memory = Memory::of_values(bytemuck::cast_slice(dealt.payload), dense.memory.size);
                dense.pitch = (bytes / dense.memory.size) as isize;
                planes.origin[DENSE] = places.start as isize * dense.pitch;
            }
            None => (dense.pitch, dense.sources) = (1, Some(&dealt.payload[places.clone()])),
        }
        // SAFETY: each position has its values in the payload, or where that says.
        unsafe { self.route.apply_to(planes, &dealt.positions[places], dense) }
    }
}
