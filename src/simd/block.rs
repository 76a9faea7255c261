//! The unit of work that kernels hand to element loops: pairs of offsets, with no element type.

/// Combines the source element of each pair in a block into its destination element.
///
/// The caller promises that `dst` and `src` point to the routine's types, that every offset of the block is an
/// element of them, and that no destination element is a source or in use elsewhere.
pub(crate) type Routine = unsafe fn(context: *const (), dst: *mut (), src: *const (), block: &Block<'_>);

/// One loop of a block: its length, and how far each side moves in a turn.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub len: usize,
    pub dst: isize,
    pub src: isize,
}

impl Step {
    pub const ONCE: Self = Self { len: 1, dst: 0, src: 0 };

    #[inline]
    fn reversed(self) -> Self {
        Self { dst: self.src, src: self.dst, ..self }
    }
}

/// Three nested loops over a destination and a source. The slots of one row are all different.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub dst: isize,
    pub src: isize,
    pub planes: Step,
    pub rows: Step,
    pub cols: Step,
    /// The offset of each destination row, in place of `rows.dst`.
    pub dst_rows: Option<&'a [isize]>,
    /// The offset of each source row, in place of `rows.src`.
    pub src_rows: Option<&'a [isize]>,
    /// The listed rows are unlikely to be in cache.
    pub far: bool,
    /// What the next block or plane will read. Fetching it meanwhile keeps memory busy all the time.
    pub upcoming: [Upcoming; 2],
}

/// Memory to prefetch bit by bit, along with the rows of each plane. It need not be valid.
#[derive(Clone, Copy)]
pub(crate) struct Upcoming {
    pub start: *const u8,
    pub bytes_per_row: usize,
    pub bytes_per_plane: isize,
}

impl Upcoming {
    pub const NONE: Self = Self { start: core::ptr::null(), bytes_per_row: 0, bytes_per_plane: 0 };
    /// One cache line is fetched for each group of rows.
    pub const MOST_PER_ROW: usize = CACHE_LINE / GROUP;
}

const CACHE_LINE: usize = 64;
/// About how many cache lines of listed rows to have on their way: enough to hide a trip to memory.
const LINES_AHEAD: usize = 32;
/// Further into a row than this, the processor's own prefetcher has taken over.
const LINES_PER_ROW: usize = 8;
/// Short listed rows go in groups of this many, which are unrolled.
const GROUP: usize = 8;

impl<'a> Block<'a> {
    /// Evenly spaced rows, as one row where that is the same.
    #[inline]
    pub fn strided([dst, src]: [isize; 2], rows: Step, cols: Step) -> Self {
        let spans = |stride: isize| stride.wrapping_mul(cols.len as isize);
        let (rows, cols) = match cols.len {
            1 => (Step::ONCE, rows),
            _ if (rows.dst, rows.src) == (spans(cols.dst), spans(cols.src)) => {
                (Step::ONCE, Step { len: rows.len * cols.len, ..cols })
            }
            _ => (rows, cols),
        };
        Self {
            dst,
            src,
            planes: Step::ONCE,
            rows,
            cols,
            dst_rows: None,
            src_rows: None,
            far: false,
            upcoming: [Upcoming::NONE; 2],
        }
    }

    /// The same pairs, flowing the other way.
    #[inline]
    pub fn reversed(self) -> Self {
        let [planes, rows, cols] = [self.planes.reversed(), self.rows.reversed(), self.cols.reversed()];
        let Self { dst: src, src: dst, dst_rows: src_rows, src_rows: dst_rows, .. } = self;
        Self { dst, src, planes, rows, cols, dst_rows, src_rows, ..self }
    }

    #[inline(always)]
    pub fn is_listed(&self) -> bool {
        self.dst_rows.is_some() || self.src_rows.is_some()
    }

    /// Calls `visit` with the first pair of each plane.
    #[inline(always)]
    pub fn for_each_plane<D, S>(self, dst: *mut D, src: *const S, mut visit: impl FnMut(*mut D, *const S)) {
        let (mut dst, mut src) = (dst.wrapping_offset(self.dst), src.wrapping_offset(self.src));
        for _ in 0..self.planes.len {
            visit(dst, src);
            (dst, src) = (dst.wrapping_offset(self.planes.dst), src.wrapping_offset(self.planes.src));
        }
    }

    /// Calls `visit` with the first pair of each row, in order.
    #[inline(always)]
    pub fn for_each_row<D, S>(self, dst: *mut D, src: *const S, mut visit: impl FnMut(*mut D, *const S)) {
        let Self { rows, cols, far, .. } = self;
        let (dst_rows, src_rows) = (self.dst_rows.map(|r| &r[..rows.len]), self.src_rows.map(|r| &r[..rows.len]));
        let dense = cols.dst.abs() <= 1 && cols.src.abs() <= 1;
        let bytes = if dense { (cols.len.min(LINES_PER_ROW * CACHE_LINE) - 1) * size_of::<D>() } else { 0 };
        let reach = bytes.min(LINES_PER_ROW * CACHE_LINE);
        let ahead = LINES_AHEAD >> (reach / CACHE_LINE + 1).ilog2();
        self.for_each_plane(
            dst,
            src,
            #[inline(always)]
            |dst, src| {
                let (mut next_dst, mut next_src) = (dst, src);
                for row in 0..rows.len {
                    if far && row + ahead < rows.len {
                        if let Some(listed) = dst_rows {
                            prefetch_row(dst.wrapping_offset(listed[row + ahead]).cast(), reach);
                        }
                        if let Some(listed) = src_rows {
                            prefetch_row(src.wrapping_offset(listed[row + ahead]).cast(), reach);
                        }
                    }
                    visit(
                        dst_rows.map_or(next_dst, |listed| dst.wrapping_offset(listed[row])),
                        src_rows.map_or(next_src, |listed| src.wrapping_offset(listed[row])),
                    );
                    (next_dst, next_src) = (next_dst.wrapping_offset(rows.dst), next_src.wrapping_offset(rows.src));
                }
            },
        );
    }

    /// [`Self::for_each_row`] for rows so short that its tests would show: each case gets a loop of its own.
    #[inline(always)]
    pub fn for_each_short_row<D, S>(self, dst: *mut D, src: *const S, visit: impl FnMut(*mut D, *const S)) {
        match (self.dst_rows, self.src_rows) {
            (None, None) => Self { dst_rows: None, src_rows: None, far: false, ..self }.for_each_row(dst, src, visit),
            (Some(_), None) => Self { src_rows: None, ..self }.in_groups(dst, src, visit),
            (None, Some(_)) => Self { dst_rows: None, ..self }.in_groups(dst, src, visit),
            (Some(_), Some(_)) => self.in_groups(dst, src, visit),
        }
    }

    /// [`Self::for_each_short_row`] with a loop of its own only for the case that reductions mostly meet.
    #[inline(always)]
    pub fn for_each_short_update<D, S>(self, dst: *mut D, src: *const S, visit: impl FnMut(*mut D, *const S)) {
        match (self.dst_rows, self.src_rows) {
            (Some(_), None) => Self { src_rows: None, ..self }.in_groups(dst, src, visit),
            _ => self.for_each_row(dst, src, visit),
        }
    }

    #[inline(always)]
    fn in_groups<D, S>(self, dst: *mut D, src: *const S, mut visit: impl FnMut(*mut D, *const S)) {
        let Self { rows, cols, far, mut upcoming, .. } = self;
        let (dst_rows, src_rows) = (self.dst_rows.map(|r| &r[..rows.len]), self.src_rows.map(|r| &r[..rows.len]));
        let whole = rows.len / GROUP * GROUP;
        self.for_each_plane(
            dst,
            src,
            #[inline(always)]
            |dst, src| {
                let (mut next_dst, mut next_src) = (dst, src);
                let mut run = inlined(
                    #[inline(always)]
                    |first: usize, len: usize| {
                        let group = |listed| <[isize]>::get(listed, first..first + len).unwrap();
                        let (dst_group, src_group) = (dst_rows.map(group), src_rows.map(group));
                        for k in 0..len {
                            visit(
                                dst_group.map_or(next_dst, |listed| dst.wrapping_offset(listed[k])),
                                src_group.map_or(next_src, |listed| src.wrapping_offset(listed[k])),
                            );
                            (next_dst, next_src) =
                                (next_dst.wrapping_offset(rows.dst), next_src.wrapping_offset(rows.src));
                        }
                    },
                );
                let fetch = inlined(
                    #[inline(always)]
                    |first: usize| {
                        let last = cols.len as isize - 1;
                        for &offset in dst_rows.and_then(|listed| listed.get(first..first + GROUP)).unwrap_or_default()
                        {
                            prefetch_ends(dst.wrapping_offset(offset), last);
                        }
                        for &offset in src_rows
                            .filter(|_| dst_rows.is_none())
                            .and_then(|listed| listed.get(first..first + GROUP))
                            .unwrap_or_default()
                        {
                            prefetch_ends(src.wrapping_offset(offset), last);
                        }
                    },
                );
                let mut ahead = upcoming;
                for first in (0..whole / GROUP).map(|group| group * GROUP) {
                    if far {
                        fetch(first + LINES_AHEAD);
                    }
                    if ahead[0].bytes_per_row != 0 {
                        for memory in &mut ahead {
                            prefetch(memory.start);
                            memory.start = memory.start.wrapping_add(GROUP * memory.bytes_per_row);
                        }
                    }
                    run(first, GROUP);
                }
                run(whole, rows.len - whole);
                upcoming
                    .iter_mut()
                    .for_each(|memory| memory.start = memory.start.wrapping_offset(memory.bytes_per_plane));
            },
        );
    }

    /// Calls `visit` with every pair, in order.
    #[inline(always)]
    pub fn for_each_pair<D, S>(self, dst: *mut D, src: *const S, mut visit: impl FnMut(*mut D, *const S)) {
        let cols = self.cols;
        self.for_each_row(
            dst,
            src,
            #[inline(always)]
            |dst, src| {
                for col in 0..cols.len as isize {
                    visit(dst.wrapping_offset(col * cols.dst), src.wrapping_offset(col * cols.src));
                }
            },
        );
    }

    /// The same block with a row length that the compiler can see, if `len` is a constant.
    #[inline(always)]
    pub fn with_cols(self, len: usize) -> Self {
        assert_eq!(self.cols.len, len);
        Self { cols: Step { len, ..self.cols }, ..self }
    }
}

/// A closure can only be given attributes where it is an argument.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

/// A short row lies on two cache lines at most.
#[inline(always)]
fn prefetch_ends<T>(row: *const T, last: isize) {
    prefetch(row);
    if last > 0 {
        prefetch(row.wrapping_offset(last));
    }
}

/// Asks for some kilobytes at most, which need not be valid.
#[inline]
pub(crate) fn prefetch_bytes(start: *const u8, bytes: usize) {
    (0..bytes.min(8 << 10).div_ceil(CACHE_LINE)).for_each(|line| prefetch(start.wrapping_add(line * CACHE_LINE)));
}

#[inline(always)]
fn prefetch_row(start: *const u8, reach: usize) {
    let mut byte = 0;
    while byte < reach {
        prefetch(start.wrapping_add(byte));
        byte += CACHE_LINE;
    }
    prefetch(start.wrapping_add(reach));
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: SSE is enabled, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
