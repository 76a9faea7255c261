//! Prints the crate's answer to each call that `check.py` wrote, as a line of JSON.

use std::error::Error;

use bytemuck::{CheckedBitPattern, NoUninit};
use ndarray::{ArrayBase, ArrayD, Data, Dimension};
use ndarray_ops::Unique;
use serde_json::{Value, json};

type Outcome = Result<Value, Box<dyn Error>>;

#[allow(unused, clippy::all, reason = "every call binds all of its input, whether its spelling needs it or not")]
mod calls {
    use std::num::Wrapping;

    use half::{bf16, f16};
    use ndarray::prelude::*;
    use ndarray_ops::{cat_cast, prelude::*, ranges, reduce::*};

    use super::{Answer, Outcome, decode};

    #[cfg(feature = "written")]
    include!("../../target/porting/calls.rs");
    #[cfg(not(feature = "written"))]
    pub const CALLS: &[fn() -> Outcome] = &[];
}

fn decode<A: CheckedBitPattern>(shape: &[usize], bytes: &[u8]) -> ArrayD<A> {
    let elements = bytes.chunks(size_of::<A>()).map(bytemuck::checked::pod_read_unaligned);
    ArrayD::from_shape_vec(shape, elements.collect()).unwrap()
}

/// What a spelling can give. A write gives null, and its answer is then the array `a`.
#[cfg_attr(not(feature = "written"), allow(dead_code))]
trait Answer {
    fn encode(self) -> Outcome;
}

impl Answer for () {
    fn encode(self) -> Outcome {
        Ok(Value::Null)
    }
}

impl<A: NoUninit, S: Data<Elem = A>, D: Dimension> Answer for ArrayBase<S, D, A> {
    fn encode(self) -> Outcome {
        let bytes: Vec<u8> = self.iter().flat_map(bytemuck::bytes_of).copied().collect();
        let element = std::any::type_name::<A>().rsplit("::").next();
        Ok(json!({ "element": element, "shape": self.shape(), "bytes": bytes }))
    }
}

impl<T: Answer> Answer for Vec<T> {
    fn encode(self) -> Outcome {
        self.into_iter().map(T::encode).collect()
    }
}

impl<A: Answer, B: Answer> Answer for (A, B) {
    fn encode(self) -> Outcome {
        Ok(json!([self.0.encode()?, self.1.encode()?]))
    }
}

impl<A: NoUninit, D: Dimension, E: Dimension> Answer for Unique<A, D, E> {
    fn encode(self) -> Outcome {
        Ok(json!([self.values.encode()?, self.first.encode()?, self.inverse.encode()?, self.counts.encode()?]))
    }
}

impl<T: Answer> Answer for ndarray_ops::Result<T> {
    fn encode(self) -> Outcome {
        self?.encode()
    }
}

fn main() {
    for call in calls::CALLS {
        println!("{}", call().unwrap_or_else(|error| error.to_string().into()));
    }
}
