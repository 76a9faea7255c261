//! Takes each element from one of two arrays, as a mask says.

use core::mem::MaybeUninit;

use super::copy::{self, TileStage, pack, unpack};
use super::support::{Memory, Mover, Threads, Transfer, Workers, Written, stage};
use crate::simd::offsets::Locator;
use crate::simd::{Kind, Word, by_width, mask, prefetch_through};
use crate::strided::{Dim, Grid, Layout, View, ViewMut, chunks};
use crate::tuning::{
    CACHE_LINE, CHOICE_AHEAD, CHOICE_TILE_BYTES, CHOSEN_ROW, FAR_TABLE, SKIPPED_ROW, SPARSE_CHOICE, TILE_SIDE,
    TURNED_BYTES,
};

/// The places of the arrays among the operands and in the grid.
const OUT: usize = 0;
const FLAGS: usize = 1;
const YES: usize = 2;
const NO: usize = 3;

type Operands<'a> = [Memory<'a>; 4];

/// Writes the slots of a part of the grid. Calling it is safe if
/// - the part is not empty, and is elements of the operands, which have the routine's type,
/// - those may be used on this thread, and no other thread is using the slots.
type Routine = unsafe fn(&Operands<'_>, &Grid<4>);

/// Panics unless `out` is fresh and all four have one shape.
pub(crate) fn choose<A: Clone>(
    out: ViewMut<'_, A>,
    flags: &View<'_, bool>,
    [yes, no]: [&View<'_, A>; 2],
    threads: Threads<A>,
) -> Written {
    assert!(out.is_fresh());
    let routine = Kind::of::<A>().map_or(clones::<A> as Routine, words_routine);
    let operands = [Memory::of_mut(&out), Memory::of(flags), Memory::of(yes), Memory::of(no)];
    let grid = Grid::zip([out.layout(), flags.layout(), yes.layout(), no.layout()]);
    let workers = threads.workers().worth(out.layout().len(), 3 * size_of::<A>() + 1);
    // SAFETY: the grid is the views' own layouts, and the routine and the workers are for `A`.
    unsafe { run(routine, &operands, grid, workers) };
    // SAFETY: the grid has every slot.
    unsafe { Written::of(&out) }
}

/// # Safety
/// - The grid is elements of the operands, which have the routine's type and may be used on these workers.
/// - Nothing else is using its slots.
unsafe fn run(routine: Routine, operands: &Operands<'_>, mut grid: Grid<4>, workers: Workers) {
    if grid.len() == 0 {
        return;
    }
    grid.merge();
    let Some(axis) = workers.axis_to_cut_in(&grid) else {
        // SAFETY: it is the whole grid, of one position.
        return unsafe { routine(operands, &grid) };
    };
    // SAFETY: each thread has its own range of the axis, and no range is empty.
    workers.split(grid.dims[axis].len, |range| unsafe { routine(operands, &grid.narrowed(axis, range)) });
}

fn words_routine(kind: Kind) -> Routine {
    by_width!(kind.width(), T => words::<T>)
}

/// # Safety
/// - The part is not empty, and is elements of the operands, which are flags and primitives of the width of `T`.
/// - No other thread is using its slots.
unsafe fn words<T: Word>(operands: &Operands<'_>, part: &Grid<4>) {
    if let Dim { len, strides: [1, 0, 0 | 1, 0 | 1] } = part.last()
        && len * size_of::<T>() >= CHOSEN_ROW
    {
        // SAFETY: the rows are as it needs them, and the other conditions are this function's own.
        return unsafe { whole_rows::<T>(operands, part) };
    }
    let mut transposed = [YES, NO, FLAGS].into_iter().filter(|&k| part.transposed_axis(k).is_some());
    // SAFETY: the conditions are this function's own.
    unsafe {
        match (transposed.next(), transposed.next()) {
            (Some(side @ (YES | NO)), None) => turn_then_blend::<T>(operands, part, side),
            (first, _) => blend::<T>(operands, part, first.unwrap_or(OUT), None),
        }
    }
}

/// Tiles that suit one transposed side would cut all the other arrays into short pieces. So that side is turned into
/// the slots, a band at a time, and blended from there.
///
/// # Safety
/// The conditions of [`words`].
unsafe fn turn_then_blend<T: Word>(operands: &Operands<'_>, part: &Grid<4>, side: usize) {
    let rows = part.dims[0].len;
    let height = (TURNED_BYTES / size_of::<T>() / (part.len() / rows)).max(2 * TILE_SIDE);
    for band in chunks(0..rows, height).map(|rows| part.narrowed(0, rows)) {
        // SAFETY: the band is a piece of the part, both arrays hold words, and the copy gives each slot the side's value.
        unsafe {
            let turn = Transfer::assembled(operands[OUT], operands[side], Mover::of::<T>().op());
            copy::run_alone(&turn, Grid::zip([&band.operand(OUT), &band.operand(side)]));
            blend::<T>(operands, &band, OUT, Some(side));
        }
    }
}

/// Blends in vectors. Operands that are not contiguous go through the stack, in tiles that suit the `followed` one.
///
/// # Safety
/// - The conditions of [`words`] hold.
/// - If a side is `in_slots`, they hold its values.
#[inline(never)]
unsafe fn blend<T: Word>(operands: &Operands<'_>, part: &Grid<4>, followed: usize, in_slots: Option<usize>) {
    let is_in_place = matches!(part.dims[..], [dim] if matches!(dim.strides, [1, 1, 0 | 1, 0 | 1]));
    let area = if is_in_place && in_slots.is_none() { part.len() } else { CHOICE_TILE_BYTES / size_of::<T>() };
    let [mut out_stage, mut flags_stage, mut yes_stage, mut no_stage] = [const { TileStage::new() }; 4];
    part.tiles(area, followed, |tile| {
        let len = tile.len();
        // SAFETY: the tile is a piece of the part, and `pack` finds all of it side by side.
        let flags: &[bool] = unsafe {
            let (flags, first) = pack(operands[FLAGS], &tile.operand(FLAGS), Mover::of::<bool>(), &mut flags_stage);
            flags.slice(first, len)
        };
        // SAFETY: the tile is a piece of the part, and has a flag for each position. Slots that hold a side are
        // initialised, and are copied out before they are written.
        let [yes, no] = [(YES, &mut yes_stage), (NO, &mut no_stage)].map(|(side, room)| unsafe {
            if in_slots == Some(side) {
                return &*stage::gather(Mover::of::<T>(), operands[OUT], &tile.operand(OUT), 0, 0..len, room.slots());
            }
            values::<T>(operands[side], &tile.operand(side), (flags, side == YES), room)
        });
        let fill = |slots: Memory<'_>, first| {
            // SAFETY: `unpack` offers as many slots as the tile has, side by side.
            mask::choose(flags, yes, no, unsafe { slots.slice_mut::<MaybeUninit<T>>(first, len) });
        };
        // SAFETY: the tile is a piece of the part, and each slot gets the bits of one of the two values.
        unsafe { unpack(operands[OUT], &tile.operand(OUT), Mover::of::<T>(), &mut out_stage, fill) };
    });
}

/// Copies each row from the side that its one flag chooses.
///
/// # Safety
/// - The conditions of [`words`] hold.
/// - Along the last axis the slots are neighbours, the flag is the same, and each side is neighbours or one element.
unsafe fn whole_rows<T: Word>(operands: &Operands<'_>, part: &Grid<4>) {
    let mut rows = part.clone();
    let row = rows.pop();
    let bytes = row.len * size_of::<T>();
    // The processor cannot foresee which short rows are skipped, so both sides and the result are fetched ahead.
    let is_fetched = bytes < SKIPPED_ROW && part.len() * size_of::<T>() >= FAR_TABLE;
    rows.for_each(|offsets| {
        if is_fetched {
            for k in [OUT, YES, NO].into_iter().filter(|&k| row.strides[k] == 1) {
                let ahead = operands[k].address(offsets[k]).wrapping_add(CHOICE_AHEAD);
                prefetch_through(ahead, bytes.saturating_sub(CACHE_LINE));
            }
        }
        // SAFETY: the offsets start a row of the part, and any primitive is valid as a word.
        unsafe {
            let flag = *operands[FLAGS].run::<bool>(offsets[FLAGS], 1);
            let side = core::hint::select_unpredictable(flag, YES, NO);
            let slots = operands[OUT].slice_mut::<MaybeUninit<T>>(offsets[OUT], row.len);
            match row.strides[side] {
                0 => slots.fill(operands[side].slice(offsets[side], 1)[0]),
                _ => slots.copy_from_slice(operands[side].slice(offsets[side], row.len)),
            }
        }
    });
}

/// The elements of a tile, or its only one if it repeats that. Those whose flag is not `wanted` may be anything.
///
/// # Safety
/// - The tile is not empty, and is elements of `memory` that are primitives of the width of `T`.
/// - There is a flag for each.
unsafe fn values<'s, T: Word>(
    memory: Memory<'s>,
    tile: &Layout,
    (flags, wanted): (&[bool], bool),
    stage: &'s mut TileStage,
) -> &'s [T] {
    let is_seldom_wanted =
        || mask::count(flags).abs_diff(if wanted { 0 } else { flags.len() }) < flags.len() / SPARSE_CHOICE;
    // SAFETY: the offsets are the tile's, `pack` finds them all side by side, and any primitive is valid as a word.
    unsafe {
        match tile.flat_stride() {
            Some(0) => memory.slice(tile.origin[0], 1),
            Some(1) => memory.slice(tile.origin[0], tile.len()),
            _ if is_seldom_wanted() => {
                let slots = stage.zeros::<T>(flags.len());
                let offsets = Locator::new(tile);
                mask::for_each_with(flags, wanted, |at| slots[at] = memory.slice(offsets.offset(at), 1)[0]);
                slots
            }
            _ => {
                let (packed, first) = pack(memory, tile, Mover::of::<T>(), stage);
                packed.slice(first, tile.len())
            }
        }
    }
}

/// # Safety
/// - The part is elements of the operands, which are flags and of type `A`.
/// - Those may be used on this thread, and no other thread is using the slots.
unsafe fn clones<A: Clone>(operands: &Operands<'_>, part: &Grid<4>) {
    part.for_each(|offsets| {
        let element = |k: usize| operands[k].run::<A>(offsets[k], 1);
        // SAFETY: all four are elements of their arrays. The slot is fresh, so there is nothing to drop.
        unsafe {
            let flag = *operands[FLAGS].run::<bool>(offsets[FLAGS], 1);
            let chosen = core::hint::select_unpredictable(flag, element(YES), element(NO));
            element(OUT).write((*chosen).clone());
        }
    });
}
