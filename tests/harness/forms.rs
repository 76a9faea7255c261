//! Runs a case through every form of its operator, and holds each against the expected answer.

use std::ops::Add;

use ndarray::{Array, ArrayD, ArrayViewD, Dimension, NewAxis};
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Reduction;
use ndarray_ops::{Indexer, Result};

use super::case::{Case, How, Index, Item, Op};
use super::element::Element;
use super::layout::{Input, Layout};

/// Judges outcomes. `expected` is `None` if the call must fail.
pub struct Judge<'a, A> {
    pub expected: Option<&'a [ArrayD<A>]>,
    /// The layout of outputs.
    pub layout: Layout,
    pub call: &'a dyn Fn() -> String,
}

fn same<A: Element>(a: &ArrayViewD<'_, A>, b: &ArrayD<A>) -> bool {
    let is_nan = |x: &A| x.partial_cmp(x).is_none();
    a.shape() == b.shape() && a.iter().zip(b).all(|(a, b)| a.bits() == b.bits() || (is_nan(a) && is_nan(b)))
}

impl<A: Element> Judge<'_, A> {
    #[track_caller]
    pub fn views(&self, found: Result<Vec<ArrayViewD<'_, A>>>) {
        let agrees = match (&found, self.expected) {
            (Ok(found), Some(expected)) => {
                found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| same(a, b))
            }
            (found, expected) => found.is_err() && expected.is_none(),
        };
        assert!(agrees, "{}\nfound {found:?}\nexpected {:?}", (self.call)(), self.expected);
    }

    #[track_caller]
    pub fn arrays(&self, found: Result<Vec<ArrayD<A>>>) {
        assert!(found.iter().flatten().all(|array| array.is_standard_layout()));
        self.views(
            found.as_ref().map(|arrays| arrays.iter().map(|array| array.view()).collect()).map_err(Clone::clone),
        );
    }

    #[track_caller]
    pub fn array<D: Dimension>(&self, found: Result<Array<A, D>>) {
        self.arrays(found.map(|array| vec![array.into_dyn()]));
    }

    /// After an error the destinations must be as they were.
    #[track_caller]
    fn written(&self, mut outs: Vec<ArrayD<A>>, write: &dyn Fn(&mut [ArrayD<A>]) -> Result<()>) {
        let before = outs.clone();
        let outcome = write(&mut outs);
        assert!(outcome.is_ok() || outs.iter().zip(&before).all(|(a, b)| same(&a.view(), b)), "{}", (self.call)());
        self.views(outcome.map(|()| outs.iter().map(|out| out.view()).collect()));
    }

    #[track_caller]
    pub fn in_place(&self, a: &ArrayD<A>, write: &dyn Fn(&mut ArrayD<A>) -> Result<()>) {
        self.written(vec![self.layout.owned(a)], &|outs| write(&mut outs[0]));
    }

    /// `guess` is the shape of the output to offer to a call that must fail.
    #[track_caller]
    pub fn output(&self, guess: &[usize], write: &dyn Fn(&mut ArrayD<A>) -> Result<()>) {
        let shape = self.expected.map_or(guess, |expected| expected[0].shape());
        self.written(vec![self.layout.blank(shape)], &|outs| write(&mut outs[0]));
    }

    #[track_caller]
    pub fn outputs(&self, write: &dyn Fn(&mut [ArrayD<A>]) -> Result<()>) {
        self.written(
            self.expected.unwrap_or_default().iter().map(|array| self.layout.blank(array.shape())).collect(),
            write,
        );
    }
}

/// Judges a method and its parallel twin.
#[macro_export]
macro_rules! twins {
    ($judge:expr, $verdict:ident($($extra:expr)?), $(|$out:ident|)? $this:ident => $method:ident | $twin:ident $arguments:tt) => {{
        $judge.$verdict($($extra,)? $(&|$out|)? $this.$method $arguments);
        $judge.$verdict($($extra,)? $(&|$out|)? $this.$twin $arguments);
    }};
}

enum Laid {
    I64(Input<i64>),
    I32(Input<i32>),
    U8(Input<u8>),
    Mask(Input<bool>),
    Plain(Indexer<'static>),
}

impl Laid {
    fn index(index: &Index, layout: Layout) -> Self {
        match index {
            Index::I64(index) => Self::I64(layout.input(index)),
            Index::I32(index) => Self::I32(layout.input(index)),
            Index::U8(index) => Self::U8(layout.input(index)),
        }
    }

    fn item(item: &Item, layout: Layout) -> Self {
        match item {
            &Item::Position(position) => Self::Plain(position.into()),
            &Item::Range(slice) => Self::Plain(slice.into()),
            Item::NewAxis => Self::Plain(NewAxis.into()),
            Item::Ellipsis => Self::Plain(Indexer::Ellipsis),
            Item::Array(index) => Self::index(index, layout),
            Item::Mask(mask) => Self::Mask(layout.input(mask)),
        }
    }

    fn indexer(&self) -> Indexer<'_> {
        match self {
            Self::I64(index) => index.view().into(),
            Self::I32(index) => index.view().into(),
            Self::U8(index) => index.view().into(),
            Self::Mask(mask) => mask.view().into(),
            Self::Plain(indexer) => indexer.clone(),
        }
    }
}

/// Runs `$body` with the case's index under its own type.
macro_rules! typed {
    ($run:expr, $index:ident => $body:expr) => {
        typed!($run, $index => $body, I64, I32, U8)
    };
    ($run:expr, $index:ident => $body:expr, $($variant:ident),+) => {
        match $run.index {
            $(Laid::$variant(input) => {
                let $index = &input.view();
                $body
            })+
            _ => unreachable!("an index holds integers"),
        }
    };
}

/// A case, laid out in memory.
pub struct Run<'a, A> {
    pub case: &'a Case<A>,
    judge: Judge<'a, A>,
    a: &'a ArrayViewD<'a, A>,
    values: &'a ArrayViewD<'a, A>,
    mask: &'a ArrayViewD<'a, bool>,
    parts: &'a [ArrayViewD<'a, A>],
    index: &'a Laid,
    items: &'a [Indexer<'a>],
}

/// The layouts are those of the array, the values, the indices and masks, and the destination.
pub fn check<A: Element>(case: &Case<A>, layouts: [Layout; 4], expected: Option<&[ArrayD<A>]>) {
    let [of_array, of_values, of_indices, layout] = layouts;
    let (a, values, mask) = (of_array.input(&case.a), of_values.input(&case.values), of_indices.input(&case.mask));
    let parts: Vec<_> =
        case.parts.iter().zip(layouts[..2].iter().cycle()).map(|(part, layout)| layout.input(part)).collect();
    let items: Vec<_> = case.items.iter().map(|item| Laid::item(item, of_indices)).collect();
    Run {
        case,
        judge: Judge { expected, layout, call: &|| format!("{layouts:?}\n{case:?}") },
        a: &a.view(),
        values: &values.view(),
        mask: &mask.view(),
        parts: &parts.iter().map(Input::view).collect::<Vec<_>>(),
        index: &Laid::index(&case.index, of_indices),
        items: &items.iter().map(Laid::indexer).collect::<Vec<_>>(),
    }
    .all_forms();
}

impl<A: Element> Run<'_, A> {
    fn all_forms(&self) {
        let Self { case, ref judge, a, values, mask, parts, items, .. } = *self;
        let (axis, guess, scalar) = (case.axis, a.shape(), || values.first().unwrap().clone());
        match case.op {
            Op::IndexPut | Op::IndexReduce | Op::ScatterReduce if case.how != How::Assign => A::reduce(self),
            Op::IndexGet => {
                twins!(judge, array(), a => index_get | par_index_get(items));
                twins!(judge, output(guess), |out| a => index_get_into | par_index_get_into(items, out));
            }
            Op::IndexPut => {
                twins!(judge, in_place(&case.a), |a| a => index_put | par_index_put(items, values));
                twins!(judge, output(guess), |out| a => index_put_into | par_index_put_into(items, values, out));
                judge.in_place(&case.a, &|a| a.index_put_with(items, values, A::clone_from));
                self.closure_sees_row_major_order();
            }
            Op::IndexSelect => typed!(self, index => {
                twins!(judge, array(), a => index_select | par_index_select(axis, index));
                twins!(judge, output(guess), |out| a => index_select_into | par_index_select_into(axis, index, out));
            }),
            Op::IndexReduce => typed!(self, index => {
                twins!(judge, in_place(&case.a), |a| a => index_copy | par_index_copy(axis, index, values));
                if values.ndim() == 0 {
                    twins!(judge, in_place(&case.a), |a| a => index_fill | par_index_fill(axis, index, scalar()));
                }
            }),
            Op::Gather => typed!(self, index => {
                twins!(judge, array(), a => gather | par_gather(axis, index));
                twins!(judge, output(index.shape()), |out| a => gather_into | par_gather_into(axis, index, out));
            }),
            Op::TakeAlongAxis => typed!(self, index => {
                twins!(judge, array(), a => take_along_axis | par_take_along_axis(axis, index));
            }),
            Op::ScatterReduce => typed!(self, index => {
                twins!(judge, in_place(&case.a), |a| a => scatter | par_scatter(axis, index, values));
            }),
            Op::Compress => twins!(judge, array(), a => compress | par_compress(axis, mask)),
            Op::MaskedSelect => {
                twins!(judge, array(), a => masked_select | par_masked_select(mask));
                let whole = |out: &ArrayD<A>, count| assert_eq!(out.len(), count);
                judge.output(&[9], &|out| a.masked_select_into(mask, out).map(|count| whole(out, count)));
                judge.output(&[9], &|out| a.par_masked_select_into(mask, out).map(|count| whole(out, count)));
            }
            Op::MaskedFill => twins!(judge, in_place(&case.a), |a| a => masked_fill | par_masked_fill(mask, scalar())),
            Op::MaskedScatter => {
                twins!(judge, in_place(&case.a), |a| a => masked_scatter | par_masked_scatter(mask, values))
            }
            Op::IfElse => twins!(judge, array(), mask => if_else | par_if_else(a, values)),
            Op::Unbind => {
                judge.views(a.unbind(axis));
                judge.views(a.view().unbind_move(axis));
                judge.arrays(
                    judge
                        .layout
                        .owned(&case.a)
                        .unbind_mut(axis)
                        .map(|views| views.iter().map(|view| view.as_standard_layout().into_owned()).collect()),
                );
                twins!(judge, arrays(), a => unbind_copy | par_unbind_copy(axis));
                twins!(judge, outputs(), |outs| a => unbind_into | par_unbind_into(axis, outs));
            }
            Op::Cat => {
                twins!(judge, array(), parts => cat | par_cat(axis));
                twins!(judge, output(guess), |out| parts => cat_into | par_cat_into(axis, out));
            }
            Op::Stack => {
                twins!(judge, array(), parts => stack | par_stack(axis));
                twins!(judge, output(guess), |out| parts => stack_into | par_stack_into(axis, out));
            }
            Op::StackPadded => {
                let at = if case.mode == "start" { PadAt::Start } else { PadAt::End };
                twins!(judge, array(), parts => stack_padded | par_stack_padded(at, scalar()));
            }
            Op::SplitSizes => {
                judge.views(a.split_sizes(axis, &case.sizes));
                judge.views(a.view().split_sizes_move(axis, &case.sizes));
            }
            Op::SplitEven => judge.views(a.split_even(axis, case.number as usize)),
            Op::RepeatInterleave => typed!(self, counts => {
                twins!(judge, array(), a => repeat_interleave | par_repeat_interleave(axis, counts));
            }),
            Op::Tile => twins!(judge, array(), a => tile | par_tile(&case.sizes)),
            Op::Roll => twins!(judge, array(), a => roll | par_roll(axis, case.number)),
            Op::Pad => {
                let mode = || match &*case.mode {
                    "constant" => Pad::Constant(scalar()),
                    "edge" => Pad::Edge,
                    "reflect" => Pad::Reflect,
                    "symmetric" => Pad::Symmetric,
                    _ => Pad::Wrap,
                };
                twins!(judge, array(), a => pad | par_pad(&case.widths, mode()));
            }
        }
    }

    fn closure_sees_row_major_order(&self) {
        let (mut a, mut seen) = (self.judge.layout.owned(&self.case.a), Vec::new());
        if a.index_put_with(self.items, 0_u8, |slot, _| seen.push(slot.bits())).is_ok() {
            assert!(a.index_get(self.items).unwrap().iter().map(A::bits).eq(seen), "{}", (self.judge.call)());
        }
    }

    pub fn reduce(&self, by: impl Reduction<A>) {
        let Self { case, ref judge, a, values, items, .. } = *self;
        match case.op {
            Op::IndexPut => {
                twins!(judge, in_place(&case.a), |a| a => index_put_reduce | par_index_put_reduce(items, values, by));
                twins!(judge, output(a.shape()), |out| a => index_put_reduce_into | par_index_put_reduce_into(items, values, by, out));
            }
            Op::IndexReduce => typed!(self, index => {
                twins!(judge, in_place(&case.a), |a| a => index_reduce | par_index_reduce(case.axis, index, values, by));
            }),
            _ => typed!(self, index => {
                twins!(judge, in_place(&case.a), |a| a => scatter_reduce | par_scatter_reduce(case.axis, index, values, by));
            }),
        }
    }

    /// The forms that are named for a plain sum.
    pub fn add(&self)
    where
        A: Add<Output = A>,
    {
        let Self { case, ref judge, a, values, .. } = *self;
        match (case.op, case.how, case.include_self) {
            (Op::IndexReduce, How::Sum, true) => typed!(self, index => {
                twins!(judge, in_place(&case.a), |a| a => index_add | par_index_add(case.axis, index, values));
                twins!(judge, output(a.shape()), |out| a => index_add_into | par_index_add_into(case.axis, index, values, out));
            }),
            (Op::ScatterReduce, How::Sum, true) => typed!(self, index => {
                twins!(judge, in_place(&case.a), |a| a => scatter_add | par_scatter_add(case.axis, index, values));
            }),
            _ => {}
        }
    }
}
