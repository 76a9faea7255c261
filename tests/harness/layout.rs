//! The same array in different memory layouts.

use ndarray::{ArrayD, ArrayViewD, Axis, IxDyn, ShapeBuilder, Slice};

use super::element::Element;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    RowMajor,
    ColumnMajor,
    Reversed,
    Stepped,
    /// Row-major with a gap after each line.
    Cropped,
    /// Stride 0 on each axis along which nothing changes. For a destination, row-major.
    Broadcast,
}

impl Layout {
    pub const ALL: [Self; 8] = {
        use Layout::*;
        [RowMajor, RowMajor, Broadcast, Broadcast, ColumnMajor, Reversed, Stepped, Cropped]
    };

    pub fn blank<A: Element>(self, shape: &[usize]) -> ArrayD<A> {
        let (mut room, rank) = (shape.to_vec(), shape.len());
        let stepped = rank.saturating_sub(2)..rank;
        match self {
            Self::Stepped => room[stepped.clone()].iter_mut().for_each(|len| *len *= 2),
            Self::Cropped => room[rank.saturating_sub(1)..].iter_mut().for_each(|len| *len += 1),
            _ => {}
        }
        let mut array = ArrayD::from_elem(IxDyn(&room).set_f(self == Self::ColumnMajor), A::sample(7));
        array.slice_each_axis_inplace(|axis| match self {
            Self::Reversed => Slice::new(0, None, -1),
            Self::Stepped if stepped.contains(&axis.axis.0) => Slice::new(0, None, 2),
            _ => Slice::from(..shape[axis.axis.0]),
        });
        array
    }

    pub fn owned<A: Element>(self, array: &ArrayD<A>) -> ArrayD<A> {
        let mut laid = self.blank(array.shape());
        laid.assign(array);
        laid
    }

    pub fn input<A: Element>(self, array: &ArrayD<A>) -> Input<A> {
        let mut stored = self.owned(array);
        for axis in (0..array.ndim()).map(Axis).filter(|_| self == Self::Broadcast && !array.is_empty()) {
            if stored.lanes(axis).into_iter().all(|lane| lane.iter().all(|x| x.bits() == lane[0].bits())) {
                stored = stored.slice_axis(axis, Slice::from(..1)).as_standard_layout().into_owned();
            }
        }
        Input { stored, shape: array.raw_dim() }
    }
}

pub struct Input<A> {
    stored: ArrayD<A>,
    shape: IxDyn,
}

impl<A> Input<A> {
    pub fn view(&self) -> ArrayViewD<'_, A> {
        self.stored.broadcast(self.shape.clone()).unwrap()
    }
}
