//! A call as data.

use ndarray::{ArrayD, Slice, arr0};

/// The operators that keep the element type. The writes stand for their assigning and adding forms too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    IndexGet,
    IndexPut,
    IndexSelect,
    IndexReduce,
    Gather,
    TakeAlongAxis,
    ScatterReduce,
    Compress,
    MaskedSelect,
    MaskedFill,
    MaskedScatter,
    IfElse,
    Unbind,
    Cat,
    Stack,
    StackPadded,
    SplitSizes,
    SplitEven,
    RepeatInterleave,
    Tile,
    Roll,
    Pad,
}

impl Op {
    #[rustfmt::skip]
    pub const ALL: [Self; 22] = [
        Self::IndexGet, Self::IndexPut, Self::IndexSelect, Self::IndexReduce, Self::Gather, Self::TakeAlongAxis,
        Self::ScatterReduce, Self::Compress, Self::MaskedSelect, Self::MaskedFill, Self::MaskedScatter, Self::IfElse,
        Self::Unbind, Self::Cat, Self::Stack, Self::StackPadded, Self::SplitSizes, Self::SplitEven,
        Self::RepeatInterleave, Self::Tile, Self::Roll, Self::Pad,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum How {
    Assign,
    Sum,
    Prod,
    Min,
    Max,
    WideSum,
    Mean,
}

#[derive(Clone, Debug)]
pub enum Index {
    I64(ArrayD<i64>),
    I32(ArrayD<i32>),
    U8(ArrayD<u8>),
}

impl Index {
    pub fn widened(&self) -> ArrayD<i64> {
        match self {
            Self::I64(index) => index.clone(),
            Self::I32(index) => index.mapv(i64::from),
            Self::U8(index) => index.mapv(i64::from),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Item {
    Position(i64),
    Range(Slice),
    NewAxis,
    Ellipsis,
    Array(Index),
    Mask(ArrayD<bool>),
}

/// The arguments of every operator. Each reads the ones that it has.
#[derive(Clone, Debug)]
pub struct Case<A> {
    pub op: Op,
    pub a: ArrayD<A>,
    pub values: ArrayD<A>,
    pub parts: Vec<ArrayD<A>>,
    pub mask: ArrayD<bool>,
    pub index: Index,
    pub items: Vec<Item>,
    pub axis: isize,
    pub how: How,
    pub include_self: bool,
    pub sizes: Vec<usize>,
    pub widths: Vec<(usize, usize)>,
    /// A shift, or a number of pieces.
    pub number: isize,
    /// A mode of `pad`, or the side of `stack_padded`.
    pub mode: String,
}

impl<A: Default> Case<A> {
    pub fn new(op: Op) -> Self {
        Self {
            op,
            a: arr0(A::default()).into_dyn(),
            values: arr0(A::default()).into_dyn(),
            parts: Vec::new(),
            mask: arr0(false).into_dyn(),
            index: Index::I64(arr0(0).into_dyn()),
            items: Vec::new(),
            axis: 0,
            how: How::Assign,
            include_self: true,
            sizes: Vec::new(),
            widths: Vec::new(),
            number: 0,
            mode: String::new(),
        }
    }
}
