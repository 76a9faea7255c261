//! Reduces by prepared groups.

use super::arrangement::Arrangement;
use super::list::List;
use crate::Result;
use crate::kernel::{AxisIndex, Beyond, Picker, Prepared, Threads};
use crate::plan::along::{of_full_rank, replacing_axis};
use crate::plan::{Reduce, Target, shape};
use crate::strided::View;
use crate::tuning::{FAR_ROWS, FLOODS_CACHE, GROUPED_READ, GROUPED_ROW, GROUPED_SHARED_ROW};

/// What the order of the picks depends on.
#[derive(Clone, Copy)]
struct Work {
    row_bytes: usize,
    /// Of the slots that one position of the axes before the groups' has.
    table_bytes: usize,
    is_reading: bool,
    is_shared: bool,
}

impl Work {
    /// Going group by group keeps each slot at hand and lets threads share the picks, but reads the values at random.
    fn goes_by_group(self) -> bool {
        match (self.is_reading, self.is_shared) {
            (true, true) => true,
            (true, false) => self.table_bytes > FAR_ROWS || self.row_bytes >= GROUPED_READ,
            (false, true) => self.row_bytes >= GROUPED_SHARED_ROW,
            (false, false) => self.table_bytes > FLOODS_CACHE && self.row_bytes >= GROUPED_ROW,
        }
    }
}

pub(crate) fn reduce<A>(
    target: Target<'_, A>,
    axis: i128,
    groups: &Arrangement,
    values: View<'_, A>,
    how: impl Reduce<A>,
    threads: Threads<A>,
) -> Result<()> {
    let table = target.shape();
    let axis = shape::axis(axis, table.len())?;
    shape::count("the length of the axis (one slot for each group)", table[axis], groups.groups())?;
    let mut stream = table.clone();
    stream[axis] = groups.slices();
    let values = of_full_rank(&values, &stream)?;

    let row_bytes = table[axis + 1..].iter().fold(size_of::<A>(), |bytes, &len| bytes.saturating_mul(len));
    let work = Work {
        row_bytes,
        table_bytes: row_bytes.saturating_mul(table[axis]),
        is_reading: groups.is_reading(),
        is_shared: threads.workers().worth(groups.order().len(), row_bytes.saturating_mul(2)).count() > 1,
    };
    let picks = groups.picks(work.goes_by_group());
    let reads = picks.reads.as_ref().map(List::integers);
    let mut selection =
        replacing_axis(&table, AxisIndex { axis, values: picks.labels.integers(), beyond: Beyond::Invalid });
    shape::visitable(&selection.shape)?;
    if let Picker::Indices { prepared, .. } = &mut selection.picker {
        *prepared = reads.as_ref().map_or(Prepared::Yes, Prepared::Reading);
    }
    target.update(&selection, values, how, threads)
}

#[test]
fn narrow_rows_are_read_as_they_lie() {
    let rows = |row_bytes, table_bytes| Work { row_bytes, table_bytes, is_reading: false, is_shared: false };
    assert!(!rows(12, 100 << 20).goes_by_group());
    assert!(!rows(1024, 64 << 10).goes_by_group());
    assert!(rows(1024, 100 << 20).goes_by_group());
    assert!(Work { is_shared: true, ..rows(1024, 64 << 10) }.goes_by_group());
    assert!(Work { is_reading: true, ..rows(12, 100 << 20) }.goes_by_group());
    assert!(Work { is_reading: true, ..rows(64, 64 << 10) }.goes_by_group());
}
