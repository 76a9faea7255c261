//! Where each position of an extended axis comes from.

use core::ops::Range;

use crate::strided::{Few, Layout};

/// How an array continues beyond its ends.
#[derive(Clone, Copy)]
pub(crate) enum Border<T> {
    Constant(T),
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

impl<T> Border<T> {
    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> Border<U> {
        match self {
            Self::Constant(value) => Border::Constant(change(value)),
            Self::Edge => Border::Edge,
            Self::Reflect => Border::Reflect,
            Self::Symmetric => Border::Symmetric,
            Self::Wrap => Border::Wrap,
        }
    }
}

/// A stretch of one axis of the destination that repeats every `period`, and where it comes from.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub at: usize,
    pub len: usize,
    pub times: usize,
    pub period: usize,
    /// The first position in the source and the step from there, or `None` for the constant.
    pub source: Option<(usize, isize)>,
}

impl Segment {
    /// Where position `at` comes from, if this segment covers it. For the constant that is 0.
    fn source_of(&self, at: usize) -> Option<usize> {
        let distance = at.checked_sub(self.at)?;
        let (turn, k) = if self.times > 1 { (distance / self.period, distance % self.period) } else { (0, distance) };
        let (first, step) = self.source.unwrap_or_default();
        (turn < self.times && k < self.len).then(|| first.wrapping_add_signed(k as isize * step))
    }
}

/// Where position `at` comes from. Panics unless one of the segments covers it.
pub(super) fn source_among(segments: &[Segment], at: usize) -> usize {
    segments.iter().find_map(|segment| segment.source_of(at)).expect("the segments cover the axis")
}

/// The axes along which `out` is not just the source, which starts at `before` in it.
pub(super) fn extended_axes(out: &Layout, src: &Layout, before: &[usize]) -> impl DoubleEndedIterator<Item = usize> {
    (0..before.len()).filter(|&axis| before[axis] != 0 || out.dims[axis].len != src.dims[axis].len)
}

/// Covers the `window` of a destination axis in which a source axis of length `n` starts at `before`.
pub(super) fn segments<T>(window: Range<usize>, before: usize, n: usize, border: &Border<T>) -> Few<Segment> {
    let mut found = Few::new();
    let mut add = |span: Range<usize>, times, period, source| {
        if !span.is_empty() {
            found.push(Segment { at: span.start, len: span.len(), times, period, source });
        }
    };
    let period = match border {
        _ if n == 1 && !matches!(border, Border::Constant(_)) => {
            add(window, 1, 0, Some((0, 0)));
            return found;
        }
        Border::Wrap => n,
        Border::Reflect => 2 * n - 2,
        Border::Symmetric => 2 * n,
        Border::Constant(_) | Border::Edge => {
            let edge = |position| (!matches!(border, Border::Constant(_))).then_some((position, 0));
            let [start, end] = [before, before + n].map(|at| at.clamp(window.start, window.end));
            add(window.start..start, 1, 0, edge(0));
            add(start..end, 1, 0, Some((start.saturating_sub(before), 1)));
            add(end..window.end, 1, 0, edge(n - 1));
            return found;
        }
    };
    // A period runs forwards through the source and then, for the mirrors, back again.
    let stop = window.end.min(window.start.saturating_add(period));
    let mut at = window.start;
    while at < stop {
        let phase = (at as i128 - before as i128).rem_euclid(period as i128) as usize;
        let mirror = period - usize::from(matches!(border, Border::Symmetric));
        let (left, source) = if phase < n { (n - phase, (phase, 1)) } else { (period - phase, (mirror - phase, -1)) };
        let len = left.min(stop - at);
        let times = (window.end - at - len) / period + 1;
        add(at..at + len, times, period, Some(source));
        add(at.saturating_add(times.saturating_mul(period))..window.end, 1, 0, Some(source));
        at += len;
    }
    found
}
