//! Lays out the arguments of a call, and holds the outcome of each form against the expected answer.

use std::cell::Cell;
use std::fmt::Debug;

use ndarray::{Array, ArrayD, ArrayRef, ArrayViewD, ArrayViewMutD, Dimension, IxDyn};
use ndarray_ops::Result;

use super::data::Data;
use super::element::{Bits, Dtype, Element};
use super::layout::{Image, Integers, Laid, Layouts, filler};

/// The results of a call, each of any type. `None` is an error.
pub type Answer = Option<Vec<Data>>;

type Write<'a, A> = &'a dyn Fn(&mut ArrayRef<A, IxDyn>) -> Result<()>;
type WriteAll<'a, A> = &'a dyn Fn(&mut [ArrayViewMutD<'_, A>]) -> Result<()>;

/// A failure names the call and its layouts, and its line is that of the form.
pub struct Judge<'a> {
    call: &'a dyn Debug,
    layouts: Layouts,
    expected: &'a Answer,
    has_failed: Cell<bool>,
}

/// The arguments.
impl<'a> Judge<'a> {
    pub fn new(call: &'a dyn Debug, layouts: Layouts, expected: &'a Answer) -> Self {
        Self { call, layouts, expected, has_failed: Cell::new(false) }
    }

    pub fn lay_array<A: Element>(&self, array: &Data) -> Laid<A> {
        Laid::new(&Image::readable(array, self.layouts.array))
    }

    pub fn lay_values<A: Element>(&self, values: &Data) -> Laid<A> {
        Laid::new(&Image::readable(values, self.layouts.values))
    }

    /// Parts take turns at two layouts.
    pub fn lay_part<A: Element>(&self, number: usize, part: &Data) -> Laid<A> {
        if number.is_multiple_of(2) { self.lay_array(part) } else { self.lay_values(part) }
    }

    pub fn lay_mask(&self, mask: &Data) -> Laid<bool> {
        Laid::new(&Image::readable(mask, self.layouts.indices))
    }

    pub fn lay_index(&self, index: &Data) -> Integers {
        Integers::new(&Image::readable(index, self.layouts.indices))
    }

    pub fn lay_destination<A: Element>(&self, array: &Data) -> Laid<A> {
        Laid::new(&Image::writable(array, self.layouts.destination))
    }
}

/// The verdicts.
impl Judge<'_> {
    #[track_caller]
    pub fn require(&self, holds: bool, otherwise: &str) {
        if !holds {
            self.fail(otherwise);
        }
    }

    /// Results of any types, such as `vec![judge.fresh(values), judge.fresh(positions)]`.
    #[track_caller]
    pub fn results(&self, found: Result<Vec<Data>>) {
        match (found, self.expected) {
            (Err(_), None) => {}
            (Err(error), Some(_)) => self.fail(&format!("the call was refused: {error}")),
            (Ok(_), None) => self.fail("the call must be refused"),
            (Ok(found), Some(expected)) => {
                if found.len() != expected.len() {
                    self.fail(&format!("found {} results, expected {}", found.len(), expected.len()));
                }
                for (number, (found, expected)) in found.iter().zip(expected).enumerate() {
                    if let Some(difference) = difference(found, expected) {
                        self.fail(&format!("result {number} {difference}"));
                    }
                }
            }
        }
    }

    /// [`Self::results`] where even a NaN must keep its bits.
    #[track_caller]
    pub fn exact(&self, found: Result<Vec<Data>>) {
        let mut pairs = found.iter().flatten().zip(self.expected.iter().flatten());
        let is_exact = pairs.all(|(found, expected)| found.bits == expected.bits);
        self.results(found);
        self.require(is_exact, "a NaN has other bits");
    }

    /// A new array, which must be row-major.
    #[track_caller]
    pub fn fresh<A: Element, D: Dimension>(&self, array: Array<A, D>) -> Data {
        self.require(array.is_standard_layout(), "a result is not row-major");
        Data::of(&array.into_dyn())
    }

    #[track_caller]
    pub fn array<A: Element, D: Dimension>(&self, found: Result<Array<A, D>>) {
        match found {
            Ok(array) => self.results(Ok(vec![self.fresh(array)])),
            Err(error) => self.results(Err(error)),
        }
    }

    #[track_caller]
    pub fn arrays<A: Element>(&self, found: Result<Vec<ArrayD<A>>>) {
        let arrays = match found {
            Ok(arrays) => arrays,
            Err(error) => return self.results(Err(error)),
        };
        let mut results = Vec::new();
        for array in arrays {
            results.push(self.fresh(array));
        }
        self.results(Ok(results));
    }

    #[track_caller]
    pub fn views<A: Element>(&self, found: Result<Vec<ArrayViewD<'_, A>>>) {
        let views = match found {
            Ok(views) => views,
            Err(error) => return self.results(Err(error)),
        };
        let mut results = Vec::new();
        for view in &views {
            results.push(Data::of(view));
        }
        self.results(Ok(results));
    }

    #[track_caller]
    pub fn in_place<A: Element>(&self, array: &Data, write: Write<'_, A>) {
        self.written::<A>(&[Image::writable(array, self.layouts.destination)], &|outs| write(&mut outs[0]));
    }

    /// `guess` is the shape of the output to offer to a call that must fail.
    #[track_caller]
    pub fn output<A: Element>(&self, guess: &[usize], write: Write<'_, A>) {
        self.written::<A>(&self.blanks(A::DTYPE, Some(guess)), &|outs| write(&mut outs[0]));
    }

    #[track_caller]
    pub fn outputs<A: Element>(&self, write: WriteAll<'_, A>) {
        self.written(&self.blanks(A::DTYPE, None), write);
    }

    fn blanks(&self, dtype: Dtype, guess: Option<&[usize]>) -> Vec<Image> {
        let blank = |shape| Image::writable(&Data::filled(dtype, shape, filler(dtype)), self.layouts.destination);
        match self.expected {
            Some(results) => results.iter().map(|result| blank(&result.shape)).collect(),
            None => guess.into_iter().map(blank).collect(),
        }
    }

    #[track_caller]
    fn written<A: Element>(&self, before: &[Image], write: WriteAll<'_, A>) {
        let mut outs = Vec::new();
        for image in before {
            outs.push(Laid::new(image));
        }
        let mut views = Vec::new();
        for out in &mut outs {
            views.push(out.view_mut());
        }
        let outcome = write(&mut views);
        let mut after = Vec::new();
        for out in &outs {
            after.push(out.memory());
        }
        self.memories(outcome, before, after);
    }

    #[track_caller]
    fn memories(&self, outcome: Result<()>, before: &[Image], after: Vec<Vec<Bits>>) {
        let mut results = Vec::new();
        for (image, memory) in before.iter().zip(after) {
            self.require(outcome.is_ok() || memory == image.memory, "a refused call changed its destination");
            let Some(result) = image.read(memory) else { self.fail("a write fell outside the destination") };
            results.push(result);
        }
        self.results(outcome.map(|()| results));
    }

    #[track_caller]
    fn fail(&self, reason: &str) -> ! {
        self.has_failed.set(true);
        panic!("{reason}\nin {:?}\nwith {:?}", self.call, self.layouts);
    }
}

/// Names the call when the crate itself panics.
impl Drop for Judge<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.has_failed.get() {
            eprintln!("in {:?}\nwith {:?}", self.call, self.layouts);
        }
    }
}

fn difference(found: &Data, expected: &Data) -> Option<String> {
    if found.shape != expected.shape {
        return Some(format!("has the shape {:?}, expected {:?}", found.shape, expected.shape));
    }
    if found.bits == expected.bits {
        return None;
    }
    let mut wrong = (0..found.bits.len()).filter(|&at| !found.dtype.same(found.bits[at], expected.bits[at]));
    let first = wrong.next()?;
    Some(format!(
        "of shape {:?} differs in {} elements, first at row-major position {first}: found {}, expected {}",
        found.shape,
        1 + wrong.count(),
        found.dtype.show(found.bits[first]),
        expected.dtype.show(expected.bits[first]),
    ))
}
