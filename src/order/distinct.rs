//! Tells the distinct elements or short rows of real primitives apart, where each fits one integer.

use alloc::vec::Vec;

use bytemuck::cast_slice_mut;

use super::keys;
use super::values::Lanes;
use crate::memory::{NoMemory, Scratch, zeros};
use crate::primitive::Int;
use crate::threads::Workers;

/// The most columns that are tried as one integer.
pub(super) const PACKED_COLUMNS: usize = 8;

/// What is known about some rows, from which their kinds are easily numbered.
pub(crate) enum Kinds {
    /// A number for each row that is in their order, and below a bound that is small beside their count.
    Small { numbers: Vec<usize>, bound: usize },
    /// The rows in order, and for each of those whether it is the first of its kind. One more flag is set at the end.
    Sorted { order: Vec<usize>, firsts: Vec<bool> },
}

/// Each lane is a row, and there are some. `None` if a row and its position need more than 64 bits.
pub(super) fn find<S: Int>(&Lanes { codec, values, len, workers }: &Lanes<'_, S>) -> Result<Option<Kinds>, NoMemory> {
    let rows = values.len() / len;
    let survey = codec.survey(values, workers);
    let position_bits = rows.next_power_of_two().ilog2();
    let base = survey.height(survey.greatest).checked_add(1);
    let bound =
        base.and_then(|base| base.checked_pow(len as u32)).filter(|bound| bound.leading_zeros() > position_bits);
    let Some((base, bound)) = base.zip(bound) else { return Ok(None) };

    let is_small = bound <= (rows as u64 / 2).max(256);
    let shift = if is_small { 0 } else { position_bits };
    let mut packed: Vec<u64> = zeros(rows)?;
    let height = move |bits: S| survey.height(codec.key(bits));
    if len == 1 {
        keys::map(&mut packed, values, workers, move |bits| height(bits) << shift);
    } else {
        let piece = workers.piece_len(rows);
        workers.for_each(packed.chunks_mut(piece).zip(values.chunks(piece * len)), |(packed, values)| {
            for (slot, row) in packed.iter_mut().zip(values.chunks_exact(len)) {
                *slot = row.iter().fold(0, |number, &bits| number * base + height(bits)) << shift;
            }
        });
    }
    Ok(Some(if is_small { small(packed, bound) } else { sorted(packed, shift, workers)? }))
}

fn small(numbers: Vec<u64>, bound: u64) -> Kinds {
    Kinds::Small { numbers: numbers.into_iter().map(|number| number as usize).collect(), bound: bound as usize }
}

/// The low `shift` bits of each row's number are free.
fn sorted(mut packed: Vec<u64>, shift: u32, workers: Workers) -> Result<Kinds, NoMemory> {
    let rows = packed.len();
    // Each carries its position in its low bits, so all differ and any sort is stable.
    keys::number::<i64>(cast_slice_mut(&mut packed), rows, workers);
    keys::sort::<i64>(cast_slice_mut(&mut packed), Scratch::default().slots(rows)?, rows, workers);
    let mut firsts: Vec<bool> = zeros(rows + 1)?;
    (firsts[0], firsts[rows]) = (true, true);
    let piece = workers.piece_len(rows);
    workers.for_each(firsts[1..rows].chunks_mut(piece).enumerate(), |(k, firsts)| {
        let pairs = packed[k * piece..].iter().zip(&packed[k * piece + 1..]);
        firsts.iter_mut().zip(pairs).for_each(|(flag, (before, own))| *flag = (before ^ own) >> shift != 0);
    });
    workers.for_each(packed.chunks_mut(piece), |packed| packed.iter_mut().for_each(|entry| *entry &= (1 << shift) - 1));
    Ok(Kinds::Sorted { order: packed.into_iter().map(|position| position as usize).collect(), firsts })
}
