//! The proof that elements of some types may cross threads.

use core::marker::PhantomData;

use super::select::Runner;
use crate::strided::View;
use crate::threads::Workers;

/// The threads for a job that writes slots of type `D` and reads values of type `S`.
///
/// Its invariant: if there is more than one, both types are `Send + Sync`. A driver's entry takes it along with views
/// of those types, so a `par_` method that lacks the bound does not compile.
pub struct Threads<D, S = D> {
    workers: Workers,
    /// With this, a plain indexed call links none of the ways to share it.
    pub(super) runner: Runner,
    elements: PhantomData<fn(&mut D, &mut S)>,
}

impl<D, S> Clone for Threads<D, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, S> Copy for Threads<D, S> {}

#[cfg(feature = "rayon")]
impl<D: Send + Sync, S: Send + Sync> Threads<D, S> {
    /// The current rayon pool.
    pub(crate) fn pool() -> Self {
        Self { workers: Workers::of(&crate::threads::RAYON), runner: Runner::SHARING, elements: PhantomData }
    }
}

impl<D, S> Threads<D, S> {
    /// The calling thread alone.
    pub(crate) const ONE: Self = Self { workers: Workers::ONE, runner: Runner::ALONE, elements: PhantomData };

    /// The same threads, for closures that the compiler can see to be `Sync`.
    #[inline]
    pub(crate) fn workers(self) -> Workers {
        self.workers
    }

    /// The same threads, for another type that any thread may use.
    pub(crate) fn for_other<T: Send + Sync>(self) -> Threads<T> {
        Threads { workers: self.workers, runner: self.runner, elements: PhantomData }
    }

    /// Lets closures that are `Sync` carry a view of the values.
    pub(crate) fn lend<'a>(self, view: &View<'a, S>) -> Lent<'a, S> {
        Lent {
            view: view.clone().erased(),
            #[cfg(feature = "rayon")]
            home: (self.workers.is_one()).then(|| std::thread::current().id()),
            elements: PhantomData,
        }
    }
}

/// A view that any thread may hold, and that those may read for which a [`Threads`] vouched.
pub(crate) struct Lent<'a, S> {
    view: View<'a, ()>,
    /// The only thread that may read it, unless `S` is `Sync`. Without rayon there is no other.
    #[cfg(feature = "rayon")]
    home: Option<std::thread::ThreadId>,
    elements: PhantomData<fn(S) -> S>,
}

impl<'a, S> Lent<'a, S> {
    /// Panics on a thread that may not read it.
    pub fn view(&self) -> &View<'a, S> {
        #[cfg(feature = "rayon")]
        assert!(self.home.is_none_or(|home| home == std::thread::current().id()));
        // SAFETY: `lend` erased a view of `S`. Either this is its thread, or there were several, so `S` is `Sync`.
        unsafe { self.view.restored() }
    }
}
