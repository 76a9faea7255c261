//! What a family says of an operator, and the checks that follow from it.

use std::fmt::Debug;

use super::draw::Draw;
use super::element::{Dtype, Element};
use super::judge::{Answer, Judge};
use super::layout::{Layout, Layouts};
use super::oracle::Recorded;

pub type Reader<C> = Option<fn(&mut Recorded) -> C>;

/// The arguments of one call of an operator.
pub trait Call: Debug + Sized {
    /// As in `oracle/cases.py`.
    const NAME: &str;
    /// Whether it works out new values. One that only moves elements needs just one type of each width.
    const COMPUTES: bool = false;
    /// Reads a case of NumPy's, if the operator has any.
    const READ: Reader<Self> = None;

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self;
    /// What a naive program answers.
    fn model(&self) -> Answer;
}

/// Every way to make the call on elements of type `A`. An implementation asks of `A` what its operator does.
pub trait Forms<A>: Call {
    fn forms(&self, judge: &Judge<'_>);
}

/// An operator on one element type.
#[derive(Clone, Copy)]
pub struct Operator {
    pub name: &'static str,
    pub dtype: Dtype,
    pub computes: bool,
    pub is_recorded: bool,
    draw: fn(&mut Draw<'_>, Dtype) -> Box<dyn Checkable>,
    read: fn(&mut Recorded) -> Box<dyn Checkable>,
}

impl Operator {
    pub fn new<C: Forms<A> + 'static, A: Element>() -> Self {
        Self {
            name: C::NAME,
            dtype: A::DTYPE,
            computes: C::COMPUTES,
            is_recorded: C::READ.is_some(),
            draw: |draw, dtype| Bound::boxed(C::draw(draw, dtype), C::forms),
            read: |case| Bound::boxed(C::READ.expect("the operator reads no cases")(case), C::forms),
        }
    }

    /// Draws a call and its layouts, and holds every form against the model. Says whether the call was valid.
    pub fn check_drawn(&self, draw: &mut Draw<'_>) -> bool {
        let layouts = draw.layouts();
        let call = (self.draw)(draw, self.dtype);
        let expected = call.model();
        call.forms(&Judge::new(&(self.name, self.dtype, &call), layouts, &expected));
        expected.is_some()
    }

    /// Holds the model, and every form in each layout, against NumPy's answer.
    pub fn check_recorded(&self, mut case: Recorded, layouts: &[Layout]) {
        let expected = case.answer();
        let call = (self.read)(&mut case);
        assert!(case.unread().is_empty(), "{} does not read {:?}", self.name, case.unread());
        for &layout in layouts {
            call.forms(&Judge::new(&(self.name, self.dtype, &call), Layouts::all(layout), &expected));
        }
        let described = ("the model of", self.name, &call);
        let judge = Judge::new(&described, Layouts::all(Layout::RowMajor), &expected);
        match call.model() {
            Some(results) => judge.results(Ok(results)),
            None => judge.require(expected.is_none(), "the call was refused"),
        }
    }
}

/// A call of any operator on any element type.
trait Checkable: Debug {
    fn model(&self) -> Answer;
    fn forms(&self, judge: &Judge<'_>);
}

/// A call with its forms for one element type.
struct Bound<C> {
    call: C,
    forms: fn(&C, &Judge<'_>),
}

impl<C: Call + 'static> Bound<C> {
    fn boxed(call: C, forms: fn(&C, &Judge<'_>)) -> Box<dyn Checkable> {
        Box::new(Self { call, forms })
    }
}

impl<C: Call> Checkable for Bound<C> {
    fn model(&self) -> Answer {
        self.call.model()
    }

    fn forms(&self, judge: &Judge<'_>) {
        (self.forms)(&self.call, judge);
    }
}

impl<C: Debug> Debug for Bound<C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.call.fmt(f)
    }
}
