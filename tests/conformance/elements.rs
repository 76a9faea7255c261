//! Awkward elements: owning, zero-sized, padded, and with a `Clone` that counts or panics.

use std::collections::HashSet;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Max, Prod, Sum, WideSum};
use ndarray_ops::{Result, Scalar};

use crate::harness::share_all_work;

type Move<A> = fn(&Array2<A>, &mut Array2<A>) -> Result<Array2<A>>;

/// A call of each kernel on a (4, 6) array and an output like it.
fn moves<A: Clone + Send + Sync>() -> Vec<Move<A>> {
    fn odd() -> Array2<bool> {
        Array2::from_shape_fn((4, 6), |(row, column)| (row + column) % 2 == 1)
    }

    vec![
        |a, _| a.index_select(1, &[5, 0, 0]),
        |a, _| a.par_gather(0, odd().cast::<u8>()?),
        |a, _| Ok(a.t().par_masked_select(odd().t())?.insert_axis(Axis(0))),
        |a, _| [a.t(), a.t()].cat(1),
        |a, _| a.par_unbind_copy(1)?.par_stack(1),
        |a, _| [a.row(0), a.column(0)].par_stack_padded(PadAt::Start, a[[1, 1]].clone()),
        |a, _| odd().par_if_else(a, a.row(0)),
        |a, _| a.par_repeat_interleave(0, &[2, 0, 1, 9]),
        |a, _| a.repeat_interleave(1, 2),
        |a, _| a.par_pad(&[(1, 9), (2, 0)], Pad::Reflect),
        |a, _| a.tile(&[2, 3]),
        |a, out| a.index_select_into(0, &[3, 3, 1, 0], out).map(|()| out.clone()),
        |a, out| a.par_index_put_into(ix![&[1, 1]], a.row(0), out).map(|()| out.clone()),
        |a, out| out.par_masked_scatter(odd(), a.slice(s![.., ..3])).map(|()| out.clone()),
        |a, out| out.masked_fill(odd(), a[[0, 0]].clone()).map(|()| out.clone()),
        |a, out| a.unbind_into(1, &mut out.unbind_mut(1)?).map(|()| out.clone()),
        |a, out| a.split_even(0, 3)?.par_cat_into(0, out).map(|()| out.clone()),
    ]
}

fn numbers(first: u8) -> Array2<u8> {
    Array2::from_shape_fn((4, 6), |(row, column)| first + 6 * row as u8 + column as u8)
}

fn moves_like_numbers<A: Clone + Debug + PartialEq + Send + Sync>(make: impl Fn(u8) -> A) {
    share_all_work();
    for (plain, awkward) in moves::<u8>().into_iter().zip(moves::<A>()) {
        let expected = plain(&numbers(0), &mut numbers(100)).unwrap().mapv(&make);
        assert_eq!(awkward(&numbers(0).mapv(&make), &mut numbers(100).mapv(&make)).unwrap(), expected);
    }
}

#[test]
fn owning_zero_sized_padded_and_overaligned_elements_move() {
    #[derive(Clone, Debug, PartialEq)]
    #[repr(align(128))]
    struct Aligned(u8);

    moves_like_numbers(|n| n.to_string());
    moves_like_numbers(|_| ());
    moves_like_numbers(|n| (n, u32::from(n)));
    moves_like_numbers(Aligned);
}

#[test]
fn a_type_that_only_looks_primitive_is_cloned() {
    #[derive(Debug, PartialEq)]
    struct Generation(u32);

    impl Clone for Generation {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
    }

    share_all_work();
    let a = Array1::from_shape_simple_fn(300, || Generation(0));
    for result in [a.masked_select(true), a.masked_select(vec![true; 300]), [&a].cat(0), a.roll(0, 1)] {
        assert_eq!(result.unwrap(), Array1::from_shape_simple_fn(300, || Generation(1)));
    }
}

/// Which values are alive, and how many more may be cloned.
#[derive(Default)]
struct Ledger {
    alive: HashSet<usize>,
    made: usize,
    clones_left: usize,
    misused: bool,
}

struct Tracked<'a>(usize, &'a Mutex<Ledger>);

impl<'a> Tracked<'a> {
    fn new(ledger: &'a Mutex<Ledger>) -> Self {
        let books = &mut *ledger.lock().unwrap();
        books.made += 1;
        books.alive.insert(books.made);
        Self(books.made, ledger)
    }
}

impl Clone for Tracked<'_> {
    fn clone(&self) -> Self {
        let mut books = self.1.lock().unwrap();
        books.misused |= !books.alive.contains(&self.0);
        let Some(left) = books.clones_left.checked_sub(1) else {
            drop(books);
            std::panic::resume_unwind(Box::new("no more clones"));
        };
        books.clones_left = left;
        drop(books);
        Self::new(self.1)
    }
}

impl Drop for Tracked<'_> {
    fn drop(&mut self) {
        let mut books = self.1.lock().unwrap();
        books.misused |= !books.alive.remove(&self.0);
    }
}

#[test]
fn nothing_leaks_on_success_and_nothing_is_dropped_twice_on_a_panic() {
    share_all_work();
    for k in 0..moves::<u8>().len() {
        for clones_left in [0, 1, 5, 11, usize::MAX] {
            let ledger = Mutex::new(Ledger { clones_left, ..Ledger::default() });
            let [a, mut out] = [(); 2].map(|()| Array2::from_shape_simple_fn((4, 6), || Tracked::new(&ledger)));
            let outcome = catch_unwind(AssertUnwindSafe(|| drop(moves()[k](&a, &mut out).unwrap())));
            assert_eq!(outcome.is_ok(), clones_left == usize::MAX, "move {k} with {clones_left} clones");
            assert!(out.iter().all(|slot| ledger.lock().unwrap().alive.contains(&slot.0)));
            drop((a, out));
            let books = ledger.lock().unwrap();
            assert!(!books.misused && (outcome.is_err() || books.alive.is_empty()), "move {k}");
        }
    }
}

#[test]
fn a_bad_index_leaks_no_clones() {
    share_all_work();
    let ledger = Mutex::new(Ledger { clones_left: usize::MAX, ..Ledger::default() });
    let mut index = vec![0; 5000];
    index.push(1);
    assert!(array![Tracked::new(&ledger)].index_select(0, &index).is_err());
    assert!(ledger.lock().unwrap().alive.is_empty());
}

#[test]
fn moves_keep_every_bit_of_a_nan() {
    share_all_work();
    let signalling = |n: u8| f32::from_bits(0xff80_0001 + u32::from(n));
    for (plain, float) in moves::<u8>().into_iter().zip(moves::<f32>()) {
        let expected = plain(&numbers(0), &mut numbers(100)).unwrap().mapv(|n| signalling(n).to_bits());
        let found = float(&numbers(0).mapv(signalling), &mut numbers(100).mapv(signalling)).unwrap();
        assert_eq!(found.mapv(f32::to_bits), expected);
    }
    let mut partly_hit = array![signalling(0), 1.0];
    partly_hit.index_reduce(0, &[1], 1.0, WideSum).unwrap();
    assert_eq!(partly_hit.mapv(f32::to_bits), array![signalling(0), 2.0].mapv(f32::to_bits));
}

#[test]
fn integers_of_128_bits_wrap() {
    share_all_work();
    let (mut signed, mut unsigned) = (array![i128::MAX], array![u128::MAX]);
    signed.index_add(0, &[0], 1).unwrap();
    unsigned.index_reduce(0, &[0], 2, Prod).unwrap();
    assert_eq!((signed[0], unsigned[0]), (i128::MIN, u128::MAX - 1));
}

#[test]
fn other_numbers_reduce_by_their_own_operators() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Metres(f64);
    impl Scalar for Metres {}

    share_all_work();
    let mut highest = array![Metres(1.0), Metres(1.0), Metres(1.0)];
    highest.index_reduce(0, &[0, 1, 1], &[Metres(2.0), Metres(f64::NAN), Metres(3.0)], Max).unwrap();
    highest.index_put(ix![2], Metres(7.0)).unwrap();
    assert_eq!(format!("{:?}", highest.to_vec()), "[Metres(2.0), Metres(NaN), Metres(7.0)]");

    let mut waves = array![num_complex::Complex::new(0.0, 1.0)];
    waves.index_put_reduce(ix![&[0, 0]], num_complex::Complex::new(1.0, 1.0), Sum).unwrap();
    assert_eq!(waves[0], num_complex::Complex::new(2.0, 3.0));
}

#[test]
fn shared_arrays_are_copied_before_they_are_written() {
    share_all_work();
    let original = array![1, 2].into_shared();
    let (mut updated, mut outs) = (original.clone(), [original.clone(), original.clone()]);
    let mut borrowed = CowArray::from(original.view());
    updated.index_add(0, &[0], 10).unwrap();
    borrowed.masked_fill(&[false, true], 0).unwrap();
    array![[5, 6], [7, 8]].par_unbind_into(0, &mut outs).unwrap();
    assert_eq!([original.view(), updated.view(), borrowed.view()], [array![1, 2], array![11, 2], array![1, 0]]);
    assert_eq!(outs, [array![5, 6], array![7, 8]]);
}
