//! Looking values up: `searchsorted` and `isin`.

use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::require;
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element + PartialOrd>() -> Vec<Operator> {
    vec![Operator::new::<Searchsorted, A>(), Operator::new::<Isin, A>()]
}

/// About half of them are among `known`.
fn draw_queries(draw: &mut Draw<'_>, known: &Data) -> Data {
    let shape = draw.shape(0, MOST / 8);
    let dtype = known.dtype;
    draw.array(dtype, &shape, &mut |random| match (random >> 32) as usize % (2 * known.bits.len() + 1) {
        at if at < known.bits.len() => known.bits[at],
        _ if random % 3 == 0 => dtype.awkward(random >> 8),
        _ => dtype.sample(random),
    })
}

const SIDES: [Side; 2] = [Side::Left, Side::Right];

#[derive(Debug)]
struct Searchsorted {
    sorted: Data,
    queries: Data,
    side: Side,
}

impl Call for Searchsorted {
    const NAME: &str = "searchsorted";
    const COMPUTES: bool = true;
    const READ: Reader<Self> =
        Some(|case| Self { sorted: case.array("a"), queries: case.array("values"), side: case.named("side", &SIDES) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let len = draw.len(MOST / 8);
        let shape = draw.spoil(&[len]);
        let mut sorted = draw.keys(dtype, &shape);
        sorted.bits.sort_by(|&x, &y| dtype.order(x, y));
        Self { queries: draw_queries(draw, &sorted), sorted, side: draw.pick(&SIDES) }
    }

    fn model(&self) -> Answer {
        let Self { sorted, queries, side } = self;
        require(sorted.rank() == 1)?;
        let place = |&query: &Bits| {
            sorted.bits.partition_point(|&bits| {
                let ordering = sorted.dtype.order(bits, query);
                if *side == Side::Left { ordering.is_lt() } else { ordering.is_le() }
            })
        };
        let places: Vec<usize> = queries.bits.iter().map(place).collect();
        Some(vec![Data::list(&places).reshaped(&queries.shape)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for Searchsorted {
    fn forms(&self, judge: &Judge<'_>) {
        let sorted = judge.lay_array::<A>(&self.sorted);
        let queries = judge.lay_values::<A>(&self.queries);
        judge.array(sorted.view().searchsorted(queries.view(), self.side));
        judge.array(sorted.view().par_searchsorted(queries.view(), self.side));
    }
}

#[derive(Debug)]
struct Isin {
    a: Data,
    set: Data,
}

impl Call for Isin {
    const NAME: &str = "isin";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), set: case.array("values") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, 500);
        let set = draw.keys(dtype, &shape);
        Self { a: draw_queries(draw, &set), set }
    }

    fn model(&self) -> Answer {
        let dtype = self.a.dtype;
        let mut set = self.set.bits.clone();
        set.retain(|&bits| !dtype.is_nan(bits));
        set.sort_by(|&x, &y| dtype.order(x, y));
        let flag = |&query: &Bits| Bits::from(set.binary_search_by(|&bits| dtype.order(bits, query)).is_ok());
        Some(vec![Data::new(Dtype::Bool, &self.a.shape, self.a.bits.iter().map(flag).collect())])
    }
}

impl<A: Element + PartialOrd> Forms<A> for Isin {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let set = judge.lay_values::<A>(&self.set);
        judge.array(a.view().isin(set.view()));
        judge.array(a.view().par_isin(set.view()));
    }
}
