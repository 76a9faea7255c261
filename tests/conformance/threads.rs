//! The same bits at any thread count, on sums whose order shows.

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Mean, Sum};
use rayon::prelude::*;

use crate::harness::draw::Draw;
use crate::harness::element::Boxed;
use crate::harness::families::{for_ordered, for_primitive};
use crate::harness::share_all_work;

const SLOTS: usize = 500;

fn in_each_pool(check: impl Fn() + Send + Sync) {
    share_all_work();
    for threads in [1, 2, 3, 7, 16] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&check);
    }
}

/// Uniform, skewed, sorted and all-equal indices, each with values of very different sizes.
fn updates(count: usize, width: usize) -> Vec<(Array1<usize>, Array2<f32>)> {
    let mut draw = Draw::new(&[]);
    let spreads: [fn(f64, f64) -> f64; 4] =
        [|random, _| random, |random, _| random.powi(8), |_, place| place, |_, _| 0.5];
    let update = |spread: fn(f64, f64) -> f64| {
        let slot =
            |k| (spread((draw.random() % 1000) as f64 / 1000.0, k as f64 / count as f64) * SLOTS as f64) as usize;
        let index = Array1::from_shape_fn(count, slot);
        (
            index,
            Array2::from_shape_simple_fn((count, width), || {
                (draw.random() as i32 >> (draw.random() % 32)) as f32 / 3.0
            }),
        )
    };
    spreads.map(update).into()
}

fn by_a_loop(index: &Array1<usize>, values: &Array2<f32>) -> Array2<u32> {
    let mut sums = Array2::<f32>::zeros((SLOTS, values.ncols()));
    values.indexed_iter().for_each(|((row, column), value)| sums[[index[row], column]] += value);
    sums.mapv(f32::to_bits)
}

fn bits_after(width: usize, write: impl FnOnce(&mut Array2<f32>) -> ndarray_ops::Result<()>) -> Array2<u32> {
    let mut sums = Array2::zeros((SLOTS, width));
    write(&mut sums).unwrap();
    sums.mapv(f32::to_bits)
}

#[test]
fn sums_follow_index_order() {
    // Enough updates for several rounds of sorting, and rows that are wide enough to be shared.
    for (count, width) in [(110_000, 1), (5000, 5), (100, 2100)] {
        for (index, values) in updates(count, width) {
            let expected = by_a_loop(&index, &values);
            let (column, columns) = (index.view().insert_axis(Axis(1)), Array1::from_iter(0..width));
            let each = column.tile(&[1, width]).unwrap();
            let mean = bits_after(width, |sums| sums.index_reduce(0, &index, &values, Mean.exclude_self()));
            in_each_pool(|| {
                assert_eq!(bits_after(width, |sums| sums.par_index_add(0, &index, &values)), expected);
                assert_eq!(bits_after(width, |sums| sums.par_scatter_add(0, &each, &values)), expected);
                assert_eq!(
                    bits_after(width, |sums| sums.par_index_put_reduce(ix![column, &columns], &values, Sum)),
                    expected
                );
                assert_eq!(
                    bits_after(width, |sums| sums.par_index_reduce(0, &index, &values, Mean.exclude_self())),
                    mean
                );
            });
        }
    }
}

#[test]
fn drawn_calls_match_the_model_in_each_pool() {
    let operators = [for_primitive::<f32>(), for_primitive::<i16>(), for_ordered::<Boxed>()].concat();
    in_each_pool(|| {
        for operator in operators.iter().filter(|operator| operator.computes) {
            for number in 0..3 {
                let threads = rayon::current_num_threads();
                let label = format!("{} {:?} {number} {threads} {}", operator.name, operator.dtype, crate::seed());
                operator.check_drawn(&mut Draw::seeded(label.as_bytes()));
            }
        }
    });
}

#[test]
fn the_last_write_wins() {
    for (index, values) in updates(70_000, 1) {
        let mut expected = Array2::zeros((SLOTS, 1));
        index.iter().zip(&values).for_each(|(&slot, value)| expected[[slot, 0]] = value.to_bits());
        in_each_pool(|| assert_eq!(bits_after(1, |slots| slots.par_index_copy(0, &index, &values)), expected));
    }
}

#[test]
fn calls_inside_a_parallel_iterator_agree() {
    let updates = updates(5000, 3);
    in_each_pool(|| {
        (0..16).into_par_iter().for_each(|k| {
            let (index, values) = &updates[k % updates.len()];
            assert_eq!(bits_after(3, |sums| sums.par_index_add(0, index, values)), by_a_loop(index, values));
            let positive: Array1<f32> = values.iter().copied().filter(|&x| x > 0.0).collect();
            assert_eq!(values.par_masked_select(values.mapv(|x| x > 0.0)).unwrap(), positive);
        });
    });
}

#[test]
fn a_large_term_absorbs_a_small_one() {
    in_each_pool(|| {
        let mut slot = array![0.0_f32];
        slot.par_index_add(0, &[0, 0, 0], &[1e8, 1.0, -1e8]).unwrap();
        assert_eq!(slot[0], 0.0);
    });
}

#[test]
fn work_is_really_shared() {
    use std::sync::Mutex;
    use std::thread::{self, ThreadId};

    /// Waits in its first clones until a second thread has joined in.
    struct Rendezvous<'a>(&'a (Mutex<Vec<ThreadId>>, std::sync::Condvar));

    impl Clone for Rendezvous<'_> {
        fn clone(&self) -> Self {
            let (seen, arrived) = self.0;
            let mut seen = seen.lock().unwrap();
            seen.push(thread::current().id());
            arrived.notify_all();
            let alone = |seen: &mut Vec<ThreadId>| seen.iter().all(|&id| id == seen[0]);
            assert!(
                !arrived.wait_timeout_while(seen, std::time::Duration::from_secs(120), alone).unwrap().1.timed_out()
            );
            Self(self.0)
        }
    }

    share_all_work();
    let meeting = Default::default();
    let items = Array1::from_shape_simple_fn(8, || Rendezvous(&meeting));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    assert_eq!(pool.install(|| items.par_roll(0, 0)).unwrap().len(), 8);
}

#[test]
fn a_call_under_a_lock_does_not_run_other_items_while_it_waits() {
    share_all_work();
    let (done, finished) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let (index, rows) = (Array1::from_iter(0..20), Array2::<f32>::ones((20, 4096)));
        let total = std::sync::Mutex::new(Array2::<f32>::zeros((20, 4096)));
        let add = |item: u64| {
            std::thread::sleep(std::time::Duration::from_micros(item * 7919 % 400));
            total.lock().unwrap().par_index_add(0, &index, &rows).unwrap();
        };
        (0..40).for_each(|_| pool.install(|| (0..32).into_par_iter().for_each(add)));
        done.send(total.into_inner().unwrap()[[0, 0]])
    });
    assert_eq!(finished.recv_timeout(std::time::Duration::from_secs(300)), Ok(40.0 * 32.0));
}
