//! Finds the first `k` positions of a lane's order, without sorting the rest.
//!
//! The lane is dealt into at least `k` groups. The `k`th least of their least keys is a limit that the best all meet,
//! and that few others do.

use alloc::vec::Vec;

use super::codec::Codec;
use super::positions;
use super::values::Lanes;
use crate::kernel::sort::{NETWORK_LEN, select};
use crate::memory::{NoMemory, Scratch, reserve, zeros};
use crate::primitive::Int;
use crate::simd::{Isa, keep_store_whole, keep_turns_apart, vectorised};
use crate::threads::Workers;

/// Elements of a lane for each one wanted, from which filtering beats sorting all.
const FILTERED_PER_BEST: usize = 12;

/// Writes as many positions for each lane as there are slots for.
pub(super) fn find<S: Int>(lanes: &Lanes<'_, S>, slots: &mut [usize], scratch: &mut Scratch) -> Result<(), NoMemory> {
    let &Lanes { codec, values, len, workers } = lanes;
    let k = slots.len() / (values.len() / len);
    if len <= NETWORK_LEN / 2 || len / k < FILTERED_PER_BEST {
        let mut order = zeros(values.len())?;
        positions::sort(lanes, &mut order, scratch)?;
        slots.chunks_mut(k).zip(order.chunks(len)).for_each(|(best, order)| best.copy_from_slice(&order[..k]));
        return Ok(());
    }
    let piece = len.div_ceil(workers.count()).max(k * FILTERED_PER_BEST);
    let mut filters: Vec<Filter<S>> =
        (0..len.div_ceil(piece)).map(|_| Filter::new(codec, k)).collect::<Result<_, _>>()?;
    for (lane, best) in values.chunks(len).zip(slots.chunks_mut(k)) {
        let workers = if filters.len() == 1 { Workers::ONE } else { workers };
        let pieces = filters.iter_mut().zip(lane.chunks(piece)).enumerate();
        workers.for_each(pieces, |(number, (filter, values))| filter.run(values, number * piece));
        let (all, others) = filters.split_first_mut().expect("there is a piece");
        others.iter().for_each(|other| all.found.merge(&other.found));
        all.found.write_best(best);
    }
    Ok(())
}

/// Keys and their positions, among which are the `k` best. They are widened, so that one sort serves every type.
struct Candidates {
    k: usize,
    /// It never grows beyond its capacity.
    list: Vec<(i64, usize)>,
}

impl Candidates {
    #[inline]
    fn keep(&mut self, candidate: (i64, usize)) {
        if self.list.len() == self.list.capacity() {
            self.drop_all_but_best();
        }
        self.list.push(candidate);
    }

    #[inline(never)]
    fn drop_all_but_best(&mut self) {
        self.list.select_nth_unstable(self.k);
        self.list.truncate(self.k);
    }

    fn merge(&mut self, other: &Self) {
        other.list.iter().for_each(|&candidate| self.keep(candidate));
    }

    fn write_best(&mut self, slots: &mut [usize]) {
        self.list.sort_unstable();
        slots.iter_mut().zip(&self.list).for_each(|(slot, &(_, position))| *slot = position);
    }
}

struct Filter<S> {
    codec: Codec<S>,
    /// The least key of each group.
    least: Vec<S>,
    /// Room for those as wide keys, twice over.
    wide: Vec<i64>,
    found: Candidates,
}

/// The values that are tested together: one for each bit of a mask.
const GROUP: usize = u64::BITS as usize;

impl<S: Int> Filter<S> {
    fn new(codec: Codec<S>, k: usize) -> Result<Self, NoMemory> {
        let groups = (2 * k).next_multiple_of(16);
        let found = Candidates { k, list: reserve(2 * groups)? };
        Ok(Self { codec, least: zeros(groups)?, wide: zeros(2 * groups)?, found })
    }

    /// Finds candidates among values that start at position `first`.
    fn run(&mut self, values: &[S], first: usize) {
        self.found.list.clear();
        let limit = self.limit(values);
        let (codec, found) = (self.codec, &mut self.found);
        vectorised(
            #[inline(always)]
            move |isa| {
                // Only the first `k` that are at the limit can be among the best.
                let mut ties_wanted = found.k;
                for (group, values) in values.chunks(GROUP).enumerate() {
                    let Some(highest) = (if ties_wanted > 0 { Some(limit) } else { limit.checked_sub(&S::one()) })
                    else {
                        return;
                    };
                    let mut bits = at_most(isa, codec, values, highest);
                    while bits != 0 {
                        let at = bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        let key = codec.key(values[at]);
                        if key < limit || ties_wanted > 0 {
                            ties_wanted -= usize::from(key == limit);
                            found.keep((key.into(), first + group * GROUP + at));
                        }
                    }
                }
            },
        );
    }

    fn limit(&mut self, values: &[S]) -> S {
        self.least.fill(S::max_value());
        let (codec, groups) = (self.codec, self.least.as_chunks_mut::<16>().0);
        vectorised(
            #[inline(always)]
            move |_| {
                for values in values.as_chunks::<16>().0.chunks(groups.len()) {
                    for (least, values) in groups.iter_mut().zip(values) {
                        let mut lower = *least;
                        lower.iter_mut().zip(values).for_each(|(least, &bits)| *least = codec.key(bits).min(*least));
                        keep_store_whole();
                        *least = lower;
                        keep_turns_apart();
                    }
                }
            },
        );
        let (wide, spare) = self.wide.split_at_mut(self.least.len());
        wide.iter_mut().zip(&self.least).for_each(|(slot, &key)| *slot = key.into());
        let mut limit = [0];
        select(wide, spare, &[self.found.k - 1], &mut limit);
        S::wrapped(limit[0])
    }
}

/// One bit for each of up to 64 values, set if its key is at most `highest`.
#[inline(always)]
fn at_most<S: Int>(isa: Isa, codec: Codec<S>, values: &[S], highest: S) -> u64 {
    let mut flags = [0; GROUP];
    let mut test = |values: &[S]| {
        flags.iter_mut().zip(values).for_each(|(flag, &bits)| *flag = u8::from(codec.key(bits) <= highest))
    };
    match values.first_chunk::<GROUP>() {
        Some(whole) => test(whole),
        None => test(values),
    }
    isa.pack(&flags)
}
