//! Finds the first `k` positions of a lane's order, without sorting the rest.
//!
//! The lane is dealt into at least `k` groups. The `k`th least of their least keys is a limit that the best all meet,
//! and that few others do.

use alloc::vec::Vec;

use super::codec::Codec;
use super::positions;
use super::values::Lanes;
use crate::kernel::sort::NETWORK_LEN;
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
        others.iter().flat_map(|other| &other.found).for_each(|&candidate| all.keep(candidate));
        all.found.sort_unstable();
        best.iter_mut().zip(&all.found).for_each(|(slot, &(_, position))| *slot = position);
    }
    Ok(())
}

struct Filter<S> {
    codec: Codec<S>,
    k: usize,
    /// The least key of each group.
    least: Vec<S>,
    /// Keys and their positions, among which are the best. It never grows beyond its capacity.
    found: Vec<(S, usize)>,
}

/// The values that are tested together: one for each bit of a mask.
const GROUP: usize = u64::BITS as usize;

impl<S: Int> Filter<S> {
    fn new(codec: Codec<S>, k: usize) -> Result<Self, NoMemory> {
        let groups = (2 * k).next_multiple_of(16);
        let found = reserve(2 * groups)?;
        Ok(Self { codec, k, least: zeros(groups)?, found })
    }

    fn keep(&mut self, candidate: (S, usize)) {
        if self.found.len() == self.found.capacity() {
            self.found.select_nth_unstable(self.k);
            self.found.truncate(self.k);
        }
        self.found.push(candidate);
    }

    /// Finds candidates among values that start at position `first`.
    fn run(&mut self, values: &[S], first: usize) {
        self.found.clear();
        vectorised(
            #[inline(always)]
            move |isa| {
                let limit = self.limit(values);
                // Only the first `k` that are at the limit can be among the best.
                let mut ties_wanted = self.k;
                for (group, values) in values.chunks(GROUP).enumerate() {
                    let Some(highest) = (if ties_wanted > 0 { Some(limit) } else { limit.checked_sub(&S::one()) })
                    else {
                        return;
                    };
                    let mut bits = at_most(isa, self.codec, values, highest);
                    while bits != 0 {
                        let at = bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        let key = self.codec.key(values[at]);
                        if key < limit || ties_wanted > 0 {
                            ties_wanted -= usize::from(key == limit);
                            self.keep((key, first + group * GROUP + at));
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn limit(&mut self, values: &[S]) -> S {
        let codec = self.codec;
        self.least.fill(S::max_value());
        for values in values.chunks(self.least.len()) {
            let groups = self.least.as_chunks_mut::<16>().0;
            for (least, values) in groups.iter_mut().zip(values.as_chunks::<16>().0) {
                let mut lower = *least;
                lower.iter_mut().zip(values).for_each(|(least, &bits)| *least = codec.key(bits).min(*least));
                keep_store_whole();
                *least = lower;
                keep_turns_apart();
            }
        }
        *self.least.select_nth_unstable(self.k - 1).1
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
