//! Turns sums into means.

use num_traits::Float;

use super::vectorised;

/// Divides each row of `sums` by its number of `hits`, plus `EXTRA` terms that are not among them.
pub(crate) fn divide_by_hits<W: Float, const EXTRA: usize>(sums: &mut [W], hits: &[usize]) {
    let terms = |hits: usize| W::from((hits + EXTRA) as i64).unwrap_or(W::nan());
    vectorised(
        #[inline(always)]
        move |_| {
            if sums.len() == hits.len() {
                for (sum, &hits) in sums.iter_mut().zip(hits) {
                    *sum = *sum / terms(hits);
                }
                return;
            }
            let rows = sums.chunks_exact_mut(sums.len() / hits.len());
            for (row, &hits) in rows.zip(hits).filter(|&(_, &hits)| hits + EXTRA > 1) {
                let terms = terms(hits);
                for sum in row {
                    *sum = *sum / terms;
                }
            }
        },
    );
}
