//! Writes whose totals are not kept in the slots: means, sums in `f64`, and reductions with no identity.

use alloc::vec::Vec;

use bytemuck::{cast_slice, cast_slice_mut};

use super::route::Route;
use super::sharing;
use super::walk::{Action, Chooser, DENSE, TABLE, Verb, Walk};
use crate::drive::grouping::Grouping;
use crate::drive::integers::BLOCK;
use crate::drive::memory::Memory;
use crate::drive::method::{Segmenting, Totalling};
use crate::drive::segments::{self, Lists, TableRows};
use crate::drive::zip::{Strides, Zip};
use crate::kernel::fold::Adding;
use crate::kernel::picks::PicksKernel;
use crate::kernel::rows::RowsKernel;
use crate::kernel::rule::InItself;
use crate::kernel::scatter;
use crate::machine::{SECOND_CACHE, tuned};
use crate::memory::{NoMemory, reserve, zeros};
use crate::strided::{Address, Grid, Layout, Locator, chunks, share};
use crate::threads::Workers;

/// Bytes of a pick from which sorting the picks costs little beside adding them.
const WIDE_PICK: usize = 32;

/// Calls `begin` once it has its memory, and before it reads or writes any slot. Panics on a bad index.
///
/// # Safety
/// The walk is ready to write the elements that the kernels are for, on these workers.
pub(super) unsafe fn run(walk: &Walk<'_>, how: Totalling, workers: Workers, begin: &dyn Fn()) -> Result<(), NoMemory> {
    let (slots, free) = (walk.region().len(), walk.free_len());
    let updates = walk.grid.len();
    // The loop over segments takes only rows that are contiguous on both sides.
    let has_wide_rows =
        walk.grid.dims.iter().enumerate().any(|(axis, dim)| dim.strides == [1, 1] && !walk.is_picked(axis))
            && free.saturating_mul(walk.memories[TABLE].size) >= WIDE_PICK;
    let is_sorting_dear =
        !has_wide_rows || updates / free > slots || slots <= tuned(SECOND_CACHE) / how.kernels.size.max(1);
    // SAFETY: the conditions are the same.
    unsafe {
        if matches!(walk.chooser, Chooser::Indices(_)) && slots / 4 <= updates && is_sorting_dear {
            in_table(walk, how, workers, begin)
        } else {
            by_sorting(walk, how, workers, begin)
        }
    }
}

/// Keeps a total for each slot that may be hit.
///
/// # Safety
/// The walk has index arrays, and is ready to write the elements that the kernels are for, on these workers.
unsafe fn in_table(walk: &Walk<'_>, how: Totalling, workers: Workers, begin: &dyn Fn()) -> Result<(), NoMemory> {
    let dims = &walk.grid.dims;
    let free = (0..dims.len()).filter(|&axis| !walk.is_picked(axis) && dims[axis].len > 1);
    let picks = free.fold(walk.clone(), |picks, axis| picks.narrowed(axis, 0..1));
    // A plain sum shows by itself whether it was hit.
    let uncounted = how.kernels.finish_changed.filter(|_| how.includes_self && !how.divides);
    let counts_hits = uncounted.is_none();
    let counted = picks.region().packed();
    let mut hits: Vec<usize> = zeros(if counts_hits { counted.len() } else { 0 })?;

    // A band of the outermost axis has totals that stay in the cache. It is thick enough to repay reading the picks.
    let slots = walk.region().len();
    let may_band =
        |&axis: &usize| dims[axis].len > 1 && dims[axis].pace(TABLE) > 0 && !(counts_hits && walk.is_picked(axis));
    let axis = (0..dims.len()).filter(may_band).max_by_key(|&axis| dims[axis].pace(TABLE));
    let len = axis.map_or(1, |axis| dims[axis].len);
    let slice_len =
        axis.filter(|&axis| walk.is_picked(axis)).map_or(walk.free_len() / len, |axis| dims[axis].pace(TABLE));
    let least = tuned(64).div_ceil(slice_len);
    let height = (tuned(SECOND_CACHE) / how.kernels.size.max(1) / (slots / len)).max(least).min(len);
    let across = workers.worth(walk.grid.len().saturating_add(slots), 16).at_most(len / height);
    let (room, within) = (slots / len * height, if across.is_one() { workers } else { Workers::ONE });
    (how.kernels.with_room)(room * across.count(), &mut |first| {
        begin();
        let whole = Band::new(walk, how, first);
        // Two threads gain most by taking the sums and the hits side by side.
        let pair = workers.worth(picks.grid.len(), 32);
        let is_paired = counts_hits && height == len && (2..4).contains(&pair.count());
        if is_paired {
            pair.for_each([None, Some(&mut hits)].into_iter(), |task| match task {
                // SAFETY: the one band is the whole walk, and has all the room.
                None => unsafe { whole.add_up(Workers::ONE) },
                Some(hits) => count_terms(&picks, &counted, hits, how, Workers::ONE),
            });
        } else if counts_hits {
            count_terms(&picks, &counted, &mut hits, how, workers);
        }
        let divisors = Memory::of_values(cast_slice(&hits), size_of::<usize>());
        across.each(across.count(), &|k| {
            for band in chunks(share(len, across.count(), k), height) {
                let part = axis.map_or_else(|| walk.clone(), |axis| walk.narrowed(axis, band));
                let band = Band::new(&part, how, first.step(k * room, how.kernels.size as isize));
                // SAFETY: the bands cover the walk once, and each thread has room of its own for the totals of one.
                unsafe {
                    if !is_paired {
                        band.add_up(within);
                    }
                    match uncounted {
                        Some(kernel) => band.finish_changed(kernel, within),
                        None => band.finish(divisors, &counted, within),
                    }
                }
            }
        });
    })
}

/// A walk, and totals for all its region. It is *ready* if the walk has index arrays and is ready to write the elements
/// that the kernels are for, and nothing else uses the totals.
struct Band<'w, 'a> {
    walk: &'w Walk<'a>,
    how: Totalling,
    region: Layout,
    packed: Layout,
    totals: Memory,
    strides: Strides,
}

impl<'w, 'a> Band<'w, 'a> {
    fn new(walk: &'w Walk<'a>, how: Totalling, first: Address) -> Self {
        let region = walk.region();
        let packed = region.packed();
        let is_plain = walk.memories[TABLE].is_plain && how.kernels.is_plain;
        let totals = Memory::new(first, how.kernels.size, is_plain, || packed.clone());
        // The kernels take any strides, but are quicker on neighbours.
        Self {
            walk,
            how,
            region,
            packed,
            totals,
            strides: if is_plain { Strides::NeighboursOrOne } else { Strides::Any },
        }
    }

    /// # Safety
    /// It is ready, on these workers.
    unsafe fn add_up(&self, workers: Workers) {
        let Self { walk, how, region, packed, totals, strides } = self;
        let fold = Action { kernel: how.kernels.combine, verb: Verb::Fold };
        // SAFETY: each slot of the region has a total.
        unsafe {
            if how.includes_self {
                let start = Zip { kernel: how.kernels.start, strides: *strides, reads_slots: false };
                start.run(&[*totals, walk.memories[TABLE]], Grid::zip([packed, region]), workers);
            } else {
                (how.kernels.clear)(totals.address(0), region.len());
            }
            assert!(sharing::run(&walk.in_table(*totals, packed), fold, None, workers), "the indices were checked");
        }
    }

    /// # Safety
    /// It is ready, on these workers. The kernel is the one of its own that takes no divisors.
    unsafe fn finish_changed(&self, kernel: RowsKernel<2>, workers: Workers) {
        let finish = Zip { kernel, strides: self.strides, reads_slots: true };
        let grid = Grid::zip([&self.region, &self.packed]);
        // SAFETY: each slot of the region has a total.
        unsafe { finish.run(&[self.walk.memories[TABLE], self.totals], grid, workers) };
    }

    /// # Safety
    /// It is ready, on these workers. The layout is divisors in their memory, which nothing writes.
    unsafe fn finish(&self, divisors: Memory, layout: &Layout, workers: Workers) {
        let layout = layout.broadcast(&self.region.shape()).expect("only free axes differ");
        let finish = Zip { kernel: self.how.kernels.finish, strides: self.strides, reads_slots: true };
        let grid = Grid::zip([&self.region, &self.packed, &layout]);
        // SAFETY: each slot of the region has a total and a divisor.
        unsafe { finish.run(&[self.walk.memories[TABLE], self.totals, divisors], grid, workers) };
    }
}

/// Sets the divisor of each slot, which is 0 if no pick hits it.
fn count_terms(picks: &Walk<'_>, layout: &Layout, hits: &mut [usize], how: Totalling, workers: Workers) {
    count_hits(picks, layout, hits, workers);
    let (old_terms, most) = (usize::from(how.includes_self), if how.divides { usize::MAX } else { 1 });
    if how.includes_self || !how.divides {
        let workers = workers.worth(hits.len(), size_of::<usize>());
        workers.for_each(hits.chunks_mut(workers.piece_len(hits.len())), |hits| {
            hits.iter_mut().for_each(|hits| *hits = if *hits > 0 { most.min(*hits + old_terms) } else { 0 });
        });
    }
}

/// Adds one for each pick to `hits`, over which the walk's region is laid as `layout`.
fn count_hits(picks: &Walk<'_>, layout: &Layout, hits: &mut [usize], workers: Workers) {
    static ADD: PicksKernel = scatter::combine::<usize, InItself<Adding>>;
    assert_eq!(layout.extremes(), [0, hits.len() as isize - 1]);
    let hits = Memory::of_bytes(cast_slice_mut(hits), size_of::<usize>());
    let mut one = [1_usize];
    // SAFETY: the layout is within the hits, which are borrowed exclusively. Both they and `one` are `usize`.
    let are_valid = unsafe {
        let walk = picks.in_table(hits, layout).with_one_value(cast_slice_mut(&mut one));
        sharing::run(&walk, Action { kernel: ADD, verb: Verb::Fold }, Some(|| [0; 16]), workers)
    };
    assert!(are_valid, "the indices were checked");
}

/// Groups the picks by their slots, so that each total is made in one go.
///
/// # Safety
/// The walk is ready to write the elements that the kernels are for, on these workers.
unsafe fn by_sorting(walk: &Walk<'_>, how: Totalling, workers: Workers, begin: &dyn Fn()) -> Result<(), NoMemory> {
    let route = Route::for_listing(walk, Action { kernel: how.kernels.combine, verb: Verb::Fold });
    let scale = route.decoder.scale;
    let mut positions = reserve(route.decoder.picks.len())?;
    let are_valid = route.decoder.all(BLOCK, &mut |_, block| {
        positions.extend_from_slice(block);
        block.iter().all(|&position| position < scale.len as u64)
    });
    assert!(are_valid, "the indices were checked");
    let (Grouping { offsets, mut order, .. }, positions) = Grouping::of_positions(positions, scale.len, workers)?;
    let mut dense = route.picked.operand(DENSE);
    let pitch = match dense.flat_stride() {
        Some(pitch) => pitch,
        None => {
            // The order becomes offsets, of which negative ones wrap.
            let order = match &mut order {
                Some(order) => order,
                none => {
                    let all = none.insert(reserve(dense.len())?);
                    all.extend(0..dense.len());
                    all
                }
            };
            dense.merge();
            let locator = Locator::new(&dense);
            for place in order {
                let mut offset = [*place as u64];
                locator.locate(&mut offset);
                *place = offset[0] as usize;
            }
            1
        }
    };
    begin();
    let mut free = route.planes.clone();
    free.dims.push(route.row);
    free.origin[TABLE] += scale.first;
    let lists =
        Lists { offsets: &offsets, rows: TableRows::At(&positions), order: order.as_deref(), slices: dense.len() };
    let how = Segmenting {
        kernel: how.kernels.segments,
        by_picks: None,
        includes_self: how.includes_self,
        divides: how.divides,
    };
    // SAFETY: the positions are different rows of the table, and the order lists the dense rows of their picks.
    unsafe { segments::run(&walk.memories, free, [scale.pitch, pitch], lists, how, workers) };
    Ok(())
}
