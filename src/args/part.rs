//! Whole arrays: the receiver of a method, the parts of a join, and the outputs of a split.

use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dimension};

use super::element::Primitive;
use crate::drive::Mover;
use crate::drive::join::Source;
use crate::strided::Input;

/// Seals the extension traits, and lets their methods be written once, beside their documentation.
pub trait Receiver<T: ?Sized> {
    #[doc(hidden)]
    fn this(&self) -> &T;
    #[doc(hidden)]
    fn this_mut(&mut self) -> &mut T;
}

impl<T: ?Sized> Receiver<T> for T {
    #[inline]
    fn this(&self) -> &T {
        self
    }

    #[inline]
    fn this_mut(&mut self) -> &mut T {
        self
    }
}

/// A method that writes is found on the array itself, and not through `DerefMut`. That borrows it only once the
/// arguments are evaluated, so they may read it.
impl<A, S: DataMut<Elem = A>, D: Dimension> Receiver<ArrayRef<A, D>> for ArrayBase<S, D, A> {
    #[inline]
    fn this(&self) -> &ArrayRef<A, D> {
        self
    }

    #[inline]
    fn this_mut(&mut self) -> &mut ArrayRef<A, D> {
        self
    }
}

pub trait Readable<A, D> {
    #[doc(hidden)]
    fn as_part(&self) -> &ArrayRef<A, D>;
}

pub trait Writable<A, D> {
    #[doc(hidden)]
    fn as_part_mut(&mut self) -> &mut ArrayRef<A, D>;
}

/// An item of a list to join: an array, a view, or a reference to either. This trait is sealed.
pub trait Part<A, D>: Readable<A, D> {}

/// An item of a list to split into: an array, a mutable view, or a mutable reference to either. This trait is sealed.
pub trait PartMut<A, D>: Part<A, D> + Writable<A, D> {}

impl<A, D, P: Readable<A, D> + ?Sized> Part<A, D> for P {}
impl<A, D, P: Readable<A, D> + Writable<A, D> + ?Sized> PartMut<A, D> for P {}

impl<A, D> Readable<A, D> for ArrayRef<A, D> {
    fn as_part(&self) -> &Self {
        self
    }
}

impl<A, S: Data<Elem = A>, D> Readable<A, D> for ArrayBase<S, D, A> {
    fn as_part(&self) -> &ArrayRef<A, D> {
        self
    }
}

impl<A, D, P: Readable<A, D> + ?Sized> Readable<A, D> for &P {
    fn as_part(&self) -> &ArrayRef<A, D> {
        P::as_part(self)
    }
}

impl<A, D, P: Readable<A, D> + ?Sized> Readable<A, D> for &mut P {
    fn as_part(&self) -> &ArrayRef<A, D> {
        P::as_part(self)
    }
}

impl<A, D> Writable<A, D> for ArrayRef<A, D> {
    fn as_part_mut(&mut self) -> &mut Self {
        self
    }
}

impl<A, S: DataMut<Elem = A>, D: Dimension> Writable<A, D> for ArrayBase<S, D, A> {
    fn as_part_mut(&mut self) -> &mut ArrayRef<A, D> {
        self
    }
}

impl<A, D, P: Writable<A, D> + ?Sized> Writable<A, D> for &mut P {
    fn as_part_mut(&mut self) -> &mut ArrayRef<A, D> {
        P::as_part_mut(self)
    }
}

pub trait Convertible<B, D> {
    #[doc(hidden)]
    fn lens(&self) -> &[usize];
    #[doc(hidden)]
    fn as_source(&self) -> Source<'_, B>;
}

/// A part of [`cat_cast`](crate::cat_cast): an array or view of any [`Primitive`], to be converted to `B`.
/// This trait is sealed.
pub trait CastPart<B, D>: Convertible<B, D> + Sync {}

impl<B, D, P: Convertible<B, D> + Sync> CastPart<B, D> for P {}

impl<A: Primitive, B: Primitive, S: Data<Elem = A>, D: Dimension> Convertible<B, D> for ArrayBase<S, D, A> {
    fn lens(&self) -> &[usize] {
        self.shape()
    }

    fn as_source(&self) -> Source<'_, B> {
        Source::new(Input::of(self), Mover::converting())
    }
}

impl<A: Primitive, B: Primitive, D: Dimension> Convertible<B, D> for &ArrayRef<A, D> {
    fn lens(&self) -> &[usize] {
        self.shape()
    }

    fn as_source(&self) -> Source<'_, B> {
        Source::new(Input::of(self), Mover::converting())
    }
}
