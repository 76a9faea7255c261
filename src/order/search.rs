//! Finds values among sorted ones.

use alloc::vec::Vec;

use super::codec::{Codec, Survey};
use super::keys;
use crate::args::Side;
use crate::kernel::search::{SEARCHES_AT_ONCE, count_below, count_keys_below};
use crate::machine::SECOND_CACHE;
use crate::memory::{NoMemory, Scratch, zeros};
use crate::primitive::Int;
use crate::simd::vectorised_widest;
use crate::threads::Workers;

/// Sorted values for each query, up to which a pass over them all is repaid.
pub(crate) const SEARCHED_PER_QUERY: usize = 16;
/// Values of a set up to which each element is compared with all.
const COMPARED_SET: usize = 12;

/// The work of one binary search among so many keys.
pub(super) fn search_cost(len: usize) -> usize {
    6 * (len.max(1).ilog2() as usize + 2)
}

/// Sorted values to search.
pub(super) enum Haystack<'a, S> {
    /// As they are, where there are too few queries to repay turning them all into keys.
    Bits(&'a [S]),
    Keys(&'a [S]),
}

impl<'a, S: Int> Haystack<'a, S> {
    pub fn new(
        codec: Codec<S>,
        sorted: &'a [S],
        queries: usize,
        scratch: &'a mut Scratch,
        workers: Workers,
    ) -> Result<Self, NoMemory> {
        if queries < sorted.len() / SEARCHED_PER_QUERY {
            return Ok(Self::Bits(sorted));
        }
        let keys = scratch.slots(sorted.len())?;
        keys::encode(codec, keys, sorted, workers.worth(sorted.len(), size_of::<S>()));
        Ok(Self::Keys(keys))
    }

    /// Writes where each query belongs.
    pub fn place(
        &self,
        codec: Codec<S>,
        side: Side,
        queries: &[S],
        slots: &mut [usize],
        scratch: &mut Scratch,
    ) -> Result<(), NoMemory> {
        let wanted = scratch.slots(queries.len())?;
        keys::encode(codec, wanted, queries, Workers::ONE);
        if side == Side::Right {
            // To be after all that equal a key is to be before all that equal the next.
            wanted.iter_mut().for_each(|key| *key = key.wrapping_add(&S::one()));
        }
        let (Self::Bits(sorted) | Self::Keys(sorted)) = self;
        match self {
            _ if sorted.is_empty() => {}
            Self::Bits(_) => count_below(sorted, |bits| codec.key(bits), wanted, slots),
            Self::Keys(_) => count_keys_below(sorted, wanted, slots),
        }
        if side == Side::Right {
            // The greatest key has no next, and wrapped round.
            let last = slots.iter_mut().zip(wanted).filter(|(_, key)| **key == S::min_value());
            last.for_each(|(slot, _)| *slot = sorted.len());
        }
        Ok(())
    }
}

/// The keys of a set, in the form that is quickest to test.
pub(super) enum Set<S> {
    /// Few enough to compare with all.
    Few(Vec<S>),
    /// A flag for each key from the least to the greatest, and one more that is not set.
    Table(Survey<S>, Vec<u8>),
    Sorted(Vec<S>),
}

impl<S: Int> Set<S> {
    /// `sorted` are the set's values in order, and `queries` is how many will be tested.
    pub fn new(codec: Codec<S>, sorted: Vec<S>, queries: usize) -> Result<Self, NoMemory> {
        let mut keys = sorted;
        keys.iter_mut().for_each(|bits| *bits = codec.key(*bits));
        keys.dedup();
        keys.pop_if(|key| codec.is_nan(*key));
        if keys.len() <= COMPARED_SET {
            return Ok(Self::Few(keys));
        }
        let survey = Survey { least: keys[0], greatest: keys[keys.len() - 1], loses_bits: false };
        let Some(len) = survey.keys_within(queries.saturating_mul(8).min(SECOND_CACHE / 2)) else {
            return Ok(Self::Sorted(keys));
        };
        let mut table = zeros(len + 1)?;
        keys.iter().for_each(|&key| table[survey.height(key) as usize] = 1);
        Ok(Self::Table(survey, table))
    }

    /// Sets the flag of each query that is in the set.
    pub fn flag(
        &self,
        codec: Codec<S>,
        queries: &[S],
        flags: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<(), NoMemory> {
        let wanted = scratch.slots(queries.len())?;
        keys::encode(codec, wanted, queries, Workers::ONE);
        match self {
            Self::Few(keys) => vectorised_widest(
                #[inline(always)]
                move |_| {
                    for &key in keys {
                        flags.iter_mut().zip(&*wanted).for_each(|(flag, &wanted)| *flag |= u8::from(wanted == key));
                    }
                },
            ),
            Self::Table(survey, table) => {
                let beyond = table.len() as u64 - 1;
                for (flag, &key) in flags.iter_mut().zip(&*wanted) {
                    *flag = table[survey.height(key).min(beyond) as usize];
                }
            }
            Self::Sorted(keys) => {
                let mut places = [0; 4 * SEARCHES_AT_ONCE];
                for (flags, wanted) in flags.chunks_mut(places.len()).zip(wanted.chunks(places.len())) {
                    count_keys_below(keys, wanted, &mut places);
                    for ((flag, &key), place) in flags.iter_mut().zip(wanted).zip(places) {
                        *flag = u8::from(keys[place.min(keys.len() - 1)] == key);
                    }
                }
            }
        }
        Ok(())
    }
}
