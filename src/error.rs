//! The one error type.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use ndarray::ShapeError;

/// The result of every operator.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call was refused. A call that returns one has changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The axis is not in `-rank..rank`.
    #[non_exhaustive]
    AxisOutOfRange {
        /// The axis as it was given.
        axis: i128,
        /// The number of axes to choose from.
        rank: usize,
    },
    /// An index is beyond its axis, or is negative where only `0..len` is valid.
    #[non_exhaustive]
    IndexOutOfRange {
        /// The first such index, as it was given.
        index: i128,
        /// The axis that it indexes.
        axis: usize,
        /// The length of that axis.
        len: usize,
    },
    /// An argument's shape does not fit the others.
    #[non_exhaustive]
    ShapeMismatch {
        /// Which argument it is, in words for the message.
        argument: &'static str,
        /// Its place, if it is one of a list.
        item: Option<usize>,
        /// Its shape.
        found: Vec<usize>,
        /// The shape that it was held against.
        expected: Vec<usize>,
        /// What is wrong with it, in words for the message.
        rule: Box<str>,
    },
    /// A range in [`ix!`](crate::ix) leaves its axis, has a step of 0, or is written backwards as in NumPy.
    #[non_exhaustive]
    InvalidRange {
        /// The start as it was given.
        start: i128,
        /// The exclusive end, if there is one.
        end: Option<i128>,
        /// The step.
        step: i128,
        /// The axis that it slices.
        axis: usize,
        /// The length of that axis.
        len: usize,
    },
    /// An [`ix!`](crate::ix) covers more axes than the array has.
    #[non_exhaustive]
    TooManyIndices {
        /// The number of axes that it covers.
        used: usize,
        /// The number that the array has.
        rank: usize,
    },
    /// An [`ix!`](crate::ix) has more than one `...`.
    #[non_exhaustive]
    SecondEllipsis,
    /// There is nothing to join.
    #[non_exhaustive]
    NoParts,
    /// A count or a size is too small.
    #[non_exhaustive]
    InvalidCount {
        /// The count as it was given.
        count: i128,
        /// The least that is valid.
        least: usize,
    },
    /// More elements are wanted of an axis than it has.
    #[non_exhaustive]
    CountTooLarge {
        /// How many are wanted.
        count: usize,
        /// The axis.
        axis: usize,
        /// The length of that axis.
        len: usize,
    },
    /// A number of things must match another and does not.
    #[non_exhaustive]
    CountMismatch {
        /// What was counted, in words for the message.
        what: &'static str,
        /// How many there are, up to `usize::MAX`.
        found: usize,
        /// How many there must be.
        expected: usize,
    },
    /// A label to count is negative, or so large that there is no room for the counts.
    #[non_exhaustive]
    InvalidLabel {
        /// The first negative label, or else the greatest.
        label: i128,
    },
    /// The offsets of groups do not start at 0, or fall.
    #[non_exhaustive]
    InvalidOffset {
        /// The first such offset, as it was given.
        offset: i128,
        /// Its place in the list.
        position: usize,
        /// The offset before it, if there is one.
        previous: Option<usize>,
    },
    /// An empty axis has no element to pick, or to pad itself with.
    #[non_exhaustive]
    EmptyAxis {
        /// The axis.
        axis: usize,
    },
    /// A group has no slices, and so has no minimum, maximum or mean.
    #[non_exhaustive]
    EmptyGroup {
        /// The first such group.
        group: usize,
    },
    /// A sum or product of integers does not fit their type.
    #[non_exhaustive]
    Overflow {
        /// The coordinates of the first such total, in row-major order.
        position: Vec<usize>,
    },
    /// A shape overflows, has more than 2<sup>48</sup> elements to visit, or needs memory that the allocator refuses.
    #[non_exhaustive]
    TooLarge {
        /// The shape, with `usize::MAX` for a length that overflows.
        shape: Vec<usize>,
    },
    /// An error of ndarray's own, so that `?` works on both.
    #[non_exhaustive]
    Shape {
        /// ndarray's error.
        error: ShapeError,
    },
}

impl Error {
    /// For a shape that must relate to another by this rule.
    #[cold]
    pub(crate) fn mismatch(argument: &'static str, found: &[usize], rule: &str, expected: &[usize]) -> Self {
        Self::misfit(argument, found, expected, format_args!("must {rule} {expected:?}"))
    }

    /// For a shape that has this fault.
    #[cold]
    pub(crate) fn misfit(
        argument: &'static str,
        found: &[usize],
        expected: &[usize],
        fault: fmt::Arguments<'_>,
    ) -> Self {
        let rule = alloc::fmt::format(fault).into();
        Self::ShapeMismatch { argument, item: None, found: found.into(), expected: expected.into(), rule }
    }

    /// Says which of a list of arguments it is about.
    #[cold]
    pub(crate) fn in_item(mut self, place: usize) -> Self {
        if let Self::ShapeMismatch { item, .. } = &mut self {
            *item = Some(place);
        }
        self
    }

    /// For the total at a row-major position of `shape`.
    #[cold]
    pub(crate) fn overflow(mut at: usize, shape: &[usize]) -> Self {
        let mut position = Vec::from(shape);
        for len in position.iter_mut().rev() {
            (at, *len) = (at / *len, at % *len);
        }
        Self::Overflow { position }
    }

    #[cold]
    pub(crate) fn too_large(shape: &[usize]) -> Self {
        Self::TooLarge { shape: shape.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AxisOutOfRange { axis, rank } => write!(f, "axis {axis} is out of range for rank {rank}"),
            Self::IndexOutOfRange { index, axis, len } => {
                write!(f, "index {index} is out of range for axis {axis} of length {len}")?;
                if (-(*len as i128)..0).contains(index) {
                    f.write_str(" (negative indices count from the end only in `ix![]`, `take` and `*_along_axis`)")?;
                }
                Ok(())
            }
            Self::ShapeMismatch { argument, item, found, rule, .. } => {
                f.write_str(argument)?;
                item.iter().try_for_each(|item| write!(f, " {item}"))?;
                write!(f, " of shape {found:?} {rule}")
            }
            Self::InvalidRange { start, end, step, axis, len } => {
                write!(f, "range {start}..")?;
                end.iter().try_for_each(|end| write!(f, "{end}"))?;
                let within = |bound: &i128| bound.unsigned_abs() <= *len as u128;
                let cause = match () {
                    _ if *step == 0 => "has a step of 0",
                    _ if within(start) && end.iter().all(within) => {
                        "is backwards (write the low end first, as in `s![]`)"
                    }
                    _ => "is out of bounds",
                };
                write!(f, ";{step} {cause} on axis {axis} of length {len}")
            }
            Self::TooManyIndices { used, rank } => write!(f, "the index covers {used} axes, but the array has {rank}"),
            Self::SecondEllipsis => f.write_str("an index can have only one `...`"),
            Self::NoParts => f.write_str("there are no parts to join"),
            Self::InvalidCount { count, least } => write!(f, "count {count} must be at least {least}"),
            Self::CountTooLarge { count, axis, len } => {
                write!(f, "{count} elements are wanted of axis {axis}, which has {len}")
            }
            Self::CountMismatch { what, found, expected } => write!(f, "{what} must be {expected}, not {found}"),
            Self::InvalidLabel { label: label @ ..0 } => write!(f, "label {label} is negative, so it has no count"),
            Self::InvalidLabel { label } => {
                write!(f, "label {label} is too large to have a count for every label below it; try `unique_all`")
            }
            Self::InvalidOffset { offset, previous: None, .. } => write!(f, "the first offset must be 0, not {offset}"),
            Self::InvalidOffset { offset, position, previous: Some(previous) } => {
                write!(f, "offset {offset} at position {position} is below the one before it, {previous}")
            }
            Self::EmptyAxis { axis } => write!(f, "axis {axis} is empty, so it has no element to pick or to repeat"),
            Self::EmptyGroup { group } => {
                write!(
                    f,
                    "group {group} is empty, so it has no minimum, maximum or mean; `group_reduce` leaves such slots alone"
                )
            }
            Self::Overflow { position } => write!(
                f,
                "the total at {position:?} does not fit its type; widen it with `cumsum_cast` or `cast`, or use `Wrapping`"
            ),
            Self::TooLarge { shape } => write!(f, "shape {shape:?} is too large to allocate or to visit"),
            Self::Shape { error } => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}

impl From<ShapeError> for Error {
    fn from(error: ShapeError) -> Self {
        Self::Shape { error }
    }
}
