//! What callers pass and get. The traits are sealed, so an argument cannot answer one way when checked and another when used.

mod element;
mod held;
mod indexer;
mod operand;
mod part;
mod unique;

pub use element::{AxisArg, Integer, Primitive, Scalar};
pub use indexer::{IndexElement, Indexer};
pub use operand::Operand;
pub use part::{CastPart, Part, PartMut};
pub use unique::{Runs, Unique};

pub(crate) use indexer::Span;
pub(crate) use part::Receiver;

/// What [`pad`](crate::RearrangeExt::pad) puts beyond the ends, shown for `a b c` with widths `(2, 2)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pad<A> {
    /// `x x | a b c | x x`
    Constant(A),
    /// `a a | a b c | c c`
    Edge,
    /// `c b | a b c | b a`
    Reflect,
    /// `b a | a b c | c b`
    Symmetric,
    /// `b c | a b c | a b`
    Wrap,
}

/// Where [`stack_padded`](crate::JoinExt::stack_padded) pads a part that is shorter than the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PadAt {
    /// Before its elements.
    Start,
    /// After its elements.
    End,
}

/// The direction of a sort. Equal elements keep their order in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// The least first, and NaN last.
    Ascending,
    /// NaN first, and then the greatest.
    Descending,
}

/// Where [`searchsorted`](crate::SearchExt::searchsorted) places a value among those that equal it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before them.
    Left,
    /// After them.
    Right,
}
