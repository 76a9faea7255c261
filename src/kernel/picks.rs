//! The loop of every indexed read and write, and its moves.
//!
//! A *pick* pairs a row of the *table*, which an index chose, with the next row of the *dense* array. That is the result
//! of a read, or the values of a write.

use core::slice;

use super::ahead::{Ahead, GROUP, prefetch_row};
use super::copy::{CopyLoop, RowCopy, clone_one, fill_row};
use super::rows::Planes;
use crate::primitive::{Word, by_width, is_primitive};
use crate::strided::Address;

/// Picks in each of some planes. They are *valid* if
/// - the table has a row at each of the `positions` that is below `len`, and the dense array has one for each pick,
/// - those rows have the kernel's types, and may be used on this thread,
/// - nothing else uses the rows that are written meanwhile, or writes the others.
#[derive(Clone, Copy)]
pub(crate) struct Picks<'a> {
    pub table: Planes,
    pub dense: Planes,
    pub planes: usize,
    /// Of the picks in each plane.
    pub count: usize,
    /// `count` of them that all planes share, or so many for each plane.
    pub positions: &'a [u64],
    pub len: usize,
    /// The row of the dense array for each pick, unless that is its number.
    pub sources: Option<&'a [u64]>,
    /// The elements of a row, and the bytes of each in the table.
    pub width: usize,
    pub size: usize,
    /// A row of the dense array is one value for the whole of the table's.
    pub is_uniform: bool,
    pub ahead: Ahead,
}

/// Goes through the picks in order, and says whether all positions were below their bound. It stops at one that is not.
/// Calling one is safe if the picks are valid, and the address is of the closure that it was made for, if any.
pub(crate) type PicksKernel = unsafe fn(&Picks<'_>, Address) -> bool;

impl Picks<'_> {
    /// How far on each plane's positions start.
    #[inline(always)]
    fn step(&self) -> usize {
        if self.positions.len() > self.count { self.count } else { 0 }
    }

    /// Calls `visit` with the two rows of each pick, the table's first.
    #[inline(always)]
    pub(super) fn for_each(&self, mut visit: impl FnMut(Address, Address)) -> bool {
        let Self { table, dense, planes, count, len, sources, .. } = *self;
        let (row_bytes, step) = (self.width * self.size, self.step());
        let distance = if let Ahead::Rows(distance) = self.ahead { distance } else { count };
        for plane in 0..planes {
            let positions = &self.positions[plane * step..][..count];
            for (k, &position) in positions.iter().enumerate() {
                if let Some(&later) = positions.get(k + distance) {
                    prefetch_row(table.row(plane, later as usize), row_bytes);
                    if let Some(sources) = sources {
                        prefetch_row(dense.row(plane, sources[k + distance] as usize), row_bytes);
                    }
                }
                if position >= len as u64 {
                    return false;
                }
                visit(
                    table.row(plane, position as usize),
                    dense.row(plane, sources.map_or(k, |sources| sources[k] as usize)),
                );
            }
        }
        true
    }

    /// Whether [`Self::for_each_short`] serves for rows of so many bytes.
    #[inline(always)]
    pub(super) fn are_short(&self, row_bytes: usize) -> bool {
        self.sources.is_none() && self.table.row_pitch == row_bytes as isize
    }

    /// [`Self::for_each`] unrolled. With the pitch a constant, no multiplication comes between a position and its row.
    #[inline(always)]
    pub(super) fn for_each_short(&self, row_bytes: usize, mut visit: impl FnMut(Address, Address)) -> bool {
        let Self { table, dense, planes, count, len, mut positions, .. } = *self;
        let (step, looks_ahead) = (self.step(), !matches!(self.ahead, Ahead::Nothing));
        let (mut rows, mut first) = (table.first, dense.first);
        for _ in 0..planes {
            let mut next = first;
            let mut pick = |&position: &u64| {
                if position >= len as u64 {
                    return false;
                }
                visit(rows.step(position as usize, row_bytes as isize), next);
                next = next.step(1, dense.row_pitch);
                true
            };
            let (groups, rest) = positions[..count].as_chunks::<GROUP>();
            for (number, group) in groups.iter().enumerate() {
                if looks_ahead {
                    self.ahead.before_group(
                        groups,
                        number,
                        rows,
                        row_bytes,
                        first.step(number * GROUP, dense.row_pitch),
                    );
                }
                if !group.iter().all(&mut pick) {
                    return false;
                }
            }
            if !rest.iter().all(&mut pick) {
                return false;
            }
            (rows, first, positions) =
                (rows.step(1, table.plane_pitch), first.step(1, dense.plane_pitch), &positions[step..]);
        }
        true
    }

    /// [`Self::for_each`] with constant pitches, if the picks have those, and sources that need no prefetching.
    #[inline(always)]
    pub(super) fn for_each_from_sources(
        &self,
        pitches: [usize; 2],
        mut visit: impl FnMut(Address, Address),
    ) -> Option<bool> {
        let Self { table, dense, planes: 1, count, len, sources: Some(sources), ahead: Ahead::Nothing, .. } = *self
        else {
            return None;
        };
        let pitches = pitches.map(usize::cast_signed);
        ([table.row_pitch, dense.row_pitch] == pitches).then(|| {
            self.positions[..count].iter().zip(sources).all(|(&position, &source)| {
                let is_valid = position < len as u64;
                if is_valid {
                    visit(
                        table.first.step(position as usize, pitches[0]),
                        dense.first.step(source as usize, pitches[1]),
                    );
                }
                is_valid
            })
        })
    }

    /// Runs a kernel on the picks.
    ///
    /// # Safety
    /// They are valid for it, and the address is of the closure that it was made for, if any.
    #[inline(always)]
    pub unsafe fn run(&self, kernel: PicksKernel, closure: Address) -> bool {
        // SAFETY: the conditions are the same.
        unsafe {
            if self.count <= JOINED / 8 && self.planes >= 32 {
                self.run_joined(kernel, closure)
            } else {
                kernel(self, closure)
            }
        }
    }

    /// A few picks make a poor loop, so several planes are joined into one, whose list repeats theirs.
    ///
    /// # Safety
    /// The picks are valid for the kernel, and the address is of the closure that it was made for, if any.
    #[inline(never)]
    unsafe fn run_joined(&self, kernel: PicksKernel, closure: Address) -> bool {
        let Self { table, dense, count, len, .. } = *self;
        let rows_apart = table
            .plane_pitch
            .checked_div(table.row_pitch)
            .filter(|&rows| rows > 0 && rows * table.row_pitch == table.plane_pitch);
        let follow = dense.plane_pitch == dense.row_pitch.wrapping_mul(count as isize) && self.sources.is_none();
        let is_shared =
            self.positions.len() == count && count > 0 && self.positions.iter().all(|&position| position < len as u64);
        // SAFETY: a joined plane has the rows of its planes, in their order on both sides. The rest follow those.
        unsafe {
            let Some(rows_apart) = rows_apart.filter(|_| follow && is_shared) else { return kernel(self, closure) };
            let group = (JOINED / count).min(self.planes);
            let mut positions = [0; JOINED];
            for (plane, list) in positions.chunks_mut(count).take(group).enumerate() {
                list.iter_mut()
                    .zip(self.positions)
                    .for_each(|(slot, position)| *slot = position + (plane * rows_apart as usize) as u64);
            }
            let len = len + (group - 1) * rows_apart as usize;
            let joined = |side: Planes, first: usize| Planes {
                first: side.row(first, 0),
                plane_pitch: side.plane_pitch.wrapping_mul(group as isize),
                ..side
            };
            let part = |first: usize, planes: usize, count: usize| Picks {
                table: joined(table, first),
                dense: joined(dense, first),
                planes,
                count,
                positions: &positions[..count],
                len,
                ahead: Ahead::of(joined(table, first), planes, len, self.width * self.size, count),
                ..*self
            };
            let (whole, rest) = (self.planes / group, self.planes % group);
            kernel(&part(0, whole, group * count), closure) && kernel(&part(whole * group, 1, rest * count), closure)
        }
    }
}

/// The picks of a list that is made from those of several planes.
const JOINED: usize = 256;

struct Moves<'a, const WRITES_TABLE: bool>(&'a Picks<'a>);

impl<const WRITES_TABLE: bool> CopyLoop for Moves<'_, WRITES_TABLE> {
    type Output = bool;

    #[inline(always)]
    unsafe fn run(self, row: impl RowCopy) -> bool {
        // SAFETY: the two are rows of a valid pick, which have this size and lie in different arrays.
        let copy = |table, dense| unsafe { if WRITES_TABLE { row.copy(table, dense) } else { row.copy(dense, table) } };
        match row.short_len() {
            Some(bytes) if self.0.are_short(bytes) => self.0.for_each_short(bytes, copy),
            _ => self.0.for_each(copy),
        }
    }
}

/// The kernel that reads picks of `A` into slots that are fresh, or that hold values.
#[inline(always)]
pub(crate) fn gathering<A: Clone>(is_fresh: bool) -> PicksKernel {
    match is_fresh {
        _ if is_primitive::<A>() => gather,
        true => gather_clones::<A, true>,
        false => gather_clones::<A, false>,
    }
}

/// Copies picked rows of primitives to the dense array.
///
/// # Safety
/// The picks are valid, and are not uniform.
unsafe fn gather(picks: &Picks<'_>, _: Address) -> bool {
    // SAFETY: that is the size of their rows.
    unsafe { Moves::<false>(picks).run_on(picks.width * picks.size) }
}

/// Copies rows of primitives to the picked ones.
///
/// # Safety
/// The picks are valid.
pub(crate) unsafe fn assign(picks: &Picks<'_>, _: Address) -> bool {
    #[inline(never)]
    unsafe fn fill<T: Word>(picks: &Picks<'_>) -> bool {
        let width = picks.width;
        // SAFETY: a valid pick has a row of slots and one value, and a word needs no alignment.
        picks.for_each(|slots, value| unsafe {
            fill_row(slice::from_raw_parts_mut(slots.get(), width), *value.get::<T>())
        })
    }
    // SAFETY: that is the size of their elements, and of their rows.
    unsafe {
        if picks.is_uniform && picks.width > 1 {
            return by_width!(picks.size, T => fill::<T>(picks));
        }
        Moves::<true>(picks).run_on(picks.width * picks.size)
    }
}

/// Calls `visit` with each element of the table's rows and the one that it is paired with, in order.
#[inline(always)]
pub(super) fn for_each_element<T, D>(picks: &Picks<'_>, mut visit: impl FnMut(*mut T, *mut D)) -> bool {
    let width = picks.width;
    let step = usize::from(!picks.is_uniform);
    picks.for_each(|table, dense| {
        (0..width).for_each(|k| visit(table.get::<T>().wrapping_add(k), dense.get::<D>().wrapping_add(k * step)));
    })
}

/// [`gather`] for any type.
///
/// # Safety
/// The picks are valid for `A`. Only `FRESH` slots may be empty.
unsafe fn gather_clones<A: Clone, const FRESH: bool>(picks: &Picks<'_>, _: Address) -> bool {
    // SAFETY: the two are elements of a valid pick.
    for_each_element(picks, |value: *mut A, slot| unsafe { clone_one::<A, FRESH>(slot, value) })
}

/// [`assign`] for any type.
///
/// # Safety
/// The picks are valid for `A`.
pub(crate) unsafe fn assign_clones<A: Clone>(picks: &Picks<'_>, _: Address) -> bool {
    // SAFETY: the two are elements of a valid pick.
    for_each_element(picks, |slot, value: *mut A| unsafe { clone_one::<A, false>(slot, value) })
}

/// Shows a closure each slot and its value.
///
/// # Safety
/// The picks are valid for slots `A` and values `B`. `closure` points to an `F` that nothing else uses meanwhile.
pub(crate) unsafe fn call<A, B, F: FnMut(&mut A, &B)>(picks: &Picks<'_>, closure: Address) -> bool {
    // SAFETY: it is an `F`, and is this call's alone.
    let closure = unsafe { &mut *closure.get::<F>() };
    // SAFETY: the two are elements of a valid pick.
    for_each_element(picks, |slot: *mut A, value: *mut B| unsafe { closure(&mut *slot, &*value) })
}
