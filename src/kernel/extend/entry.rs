//! The kernel's entries.

use super::border::Border;
use super::job::ExtendJob;
use crate::kernel::support::{Op, Threads, Transfer, Workers, Written, reserve};
use crate::strided::{Layout, Shape, View, ViewMut};

/// `values` counts those that go into all of `out`, from this source and any other.
#[inline]
fn job<'a, A: Clone>(
    out: &'a ViewMut<'_, A>,
    src: &View<'a, A>,
    before: Shape,
    border: Border<&'a A>,
    values: usize,
    threads: Threads<A>,
) -> ExtendJob<'a> {
    let op = Op::moving(out.is_fresh());
    let transfer = |src: &View<'a, A>| Transfer::updating(out, src, &op, threads).for_filling(out, values);
    ExtendJob {
        from_source: transfer(src),
        border: border.map(|value| transfer(&View::of_scalar(value))),
        src: src.layout().clone(),
        before,
    }
}

/// Fills `out` so that the first element of `src` stands `before` its own first on each axis.
/// Panics unless `out` is row-major, or if that asks for elements of an empty `src`.
pub(crate) fn extend<A: Clone>(
    out: ViewMut<'_, A>,
    src: &View<'_, A>,
    before: Shape,
    border: Border<&A>,
    threads: Threads<A>,
) -> Written {
    // SAFETY: the layout is that of `out`, which is this function's alone.
    unsafe { job(&out, src, before, border, src.distinct_len(), threads).run(out.layout()) };
    // SAFETY: a job covers its layout.
    unsafe { Written::of(&out) }
}

/// [`extend`] by whole repeats of `src`. If that is strided, the repeats along the first axis are copies of the first.
pub(crate) fn tile<A: Clone>(out: ViewMut<'_, A>, src: &View<'_, A>, threads: Threads<A>) -> Written {
    let job = job(&out, src, src.layout().lens().map(|_| 0).collect(), Border::Wrap, src.distinct_len(), threads);
    // SAFETY: the layout is that of `out`, which is this function's alone.
    unsafe { job.run_tiled(out.layout()) };
    // SAFETY: a job covers its layout.
    unsafe { Written::of(&out) }
}

/// [`extend`] with a constant, for each position of the first axis of `out`. Each part is a source and its `before`.
/// Panics unless there is one for each position.
pub(crate) fn extend_each<'a, A: Clone + 'a>(
    out: ViewMut<'_, A>,
    parts: impl Iterator<Item = (View<'a, A>, Shape)>,
    fill: &A,
    threads: Threads<A>,
) -> Written {
    let workers = threads.workers().worth(out.layout().len(), 2 * size_of::<A>());
    let mut jobs =
        parts.map(|(src, before)| job(&out, &src, before, Border::Constant(fill), out.layout().len(), threads));
    // SAFETY: the jobs write `out`, which is this function's alone, and were made for these threads.
    unsafe { run_each(&mut jobs, out.layout(), workers) };
    // SAFETY: there was a job for each position of the first axis, and a job covers its layout.
    unsafe { Written::of(&out) }
}

/// # Safety
/// - `out` is the layout of the jobs' destination, which nothing else is using.
/// - The workers are among those of the jobs' transfers.
unsafe fn run_each(jobs: &mut dyn Iterator<Item = ExtendJob<'_>>, out: &Layout, workers: Workers) {
    let count = out.dims[0].len;
    let slots = |k: usize| {
        let mut slots = out.narrowed(0, k..k + 1);
        slots.dims.remove(0);
        slots
    };
    // A few large parts are each shared among the threads instead.
    let shares_parts = workers.count() > 1 && count >= workers.even_share();
    match shares_parts.then(|| reserve::<ExtendJob<'_>>(count)).flatten() {
        // SAFETY: it is one position of `out`.
        None => (0..count).for_each(|k| unsafe { jobs.next().expect("there is a part for each").run(&slots(k)) }),
        Some(mut all) => {
            all.extend(jobs);
            // SAFETY: each part has its own position of `out`, and one thread.
            workers.split(count, |parts| parts.for_each(|k| unsafe { all[k].run_on(&slots(k), Workers::ONE) }));
        }
    }
}
