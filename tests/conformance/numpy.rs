//! NumPy's answers, as `oracle/cases.py` records them. `ORACLE_CASES` names another file of cases.

use std::collections::BTreeSet;

use half::{bf16, f16};
use ndarray::{ArrayD, IxDyn, Slice};
use ndarray_ops::prelude::*;
use ndarray_ops::{CastPart, Primitive, cat_cast, cat_cast_into, par_cat_cast, par_cat_cast_into};
use serde_json::Value;

use crate::harness::case::{Case, How, Index, Item, Op};
use crate::harness::element::Element;
use crate::harness::forms::{self, Judge};
use crate::harness::layout::Layout;
use crate::twins;

const LAYOUTS: [Layout; 4] = [Layout::RowMajor, Layout::ColumnMajor, Layout::Reversed, Layout::Stepped];

trait Stored: Element + Primitive {
    fn decode(bytes: &[u8]) -> Self;
}

impl Stored for bool {
    fn decode(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

macro_rules! stored {
    ($($type:ty),+) => {$(
        impl Stored for $type {
            fn decode(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().unwrap())
            }
        }
    )+};
}

stored!(i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64);

/// Calls a function whose last type parameter is the one that NumPy calls `$name`.
macro_rules! by_dtype {
    ($name:expr, $function:ident::<$($known:ident,)* _> $arguments:tt) => {
        match $name.as_str().unwrap() {
            "bool" => $function::<$($known,)* bool> $arguments,
            "int8" => $function::<$($known,)* i8> $arguments,
            "int16" => $function::<$($known,)* i16> $arguments,
            "int32" => $function::<$($known,)* i32> $arguments,
            "int64" => $function::<$($known,)* i64> $arguments,
            "uint8" => $function::<$($known,)* u8> $arguments,
            "uint16" => $function::<$($known,)* u16> $arguments,
            "uint32" => $function::<$($known,)* u32> $arguments,
            "uint64" => $function::<$($known,)* u64> $arguments,
            "float16" => $function::<$($known,)* f16> $arguments,
            "bfloat16" => $function::<$($known,)* bf16> $arguments,
            "float32" => $function::<$($known,)* f32> $arguments,
            "float64" => $function::<$($known,)* f64> $arguments,
            other => panic!("unknown dtype {other}"),
        }
    };
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    list.as_array().unwrap().iter().map(read).collect()
}

fn integer(json: &Value) -> isize {
    json.as_i64().unwrap() as isize
}

fn lens(json: &Value) -> Vec<usize> {
    each(json, |len| integer(len) as usize)
}

fn array<A: Stored>(json: &Value) -> ArrayD<A> {
    let hex = json["hex"].as_str().unwrap();
    let bytes: Vec<u8> =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    ArrayD::from_shape_vec(lens(&json["shape"]), bytes.chunks(size_of::<A>()).map(A::decode).collect()).unwrap()
}

fn index(json: &Value) -> Index {
    match json["dtype"].as_str().unwrap() {
        "int64" => Index::I64(array(json)),
        "int32" => Index::I32(array(json)),
        "uint8" => Index::U8(array(json)),
        other => panic!("unknown index type {other}"),
    }
}

fn item(json: &Value) -> Item {
    match json {
        Value::Number(_) => Item::Position(integer(json) as i64),
        Value::Array(range) => {
            Item::Range(Slice::new(integer(&range[0]), range[1].as_i64().map(|end| end as isize), integer(&range[2])))
        }
        _ if json == "newaxis" => Item::NewAxis,
        _ if json == "ellipsis" => Item::Ellipsis,
        _ if json["dtype"] == "bool" => Item::Mask(array(json)),
        _ => Item::Array(index(json)),
    }
}

/// Finds the variant that is written `name` in snake case.
fn named<T: Copy + std::fmt::Debug>(options: &[T], name: &Value) -> T {
    let name = name.as_str().unwrap().replace('_', "");
    *options.iter().find(|option| format!("{option:?}").eq_ignore_ascii_case(&name)).unwrap()
}

fn expected<A: Stored>(json: &Value) -> Option<Vec<ArrayD<A>>> {
    match &json["expect"] {
        Value::String(_) => None,
        list @ Value::Array(_) => Some(each(list, array)),
        one => Some(vec![array(one)]),
    }
}

fn same_type<A: Stored>(json: &Value) {
    let mut case = Case::<A>::new(named(&Op::ALL, &json["op"]));
    for (key, value) in json.as_object().unwrap() {
        match key.as_str() {
            "a" => case.a = array(value),
            "values" => case.values = array(value),
            "parts" => case.parts = each(value, array),
            "mask" => case.mask = array(value),
            "index" if value.is_array() => case.items = each(value, item),
            "index" => case.index = index(value),
            "axis" => case.axis = integer(value),
            "reduce" => case.how = if value.is_null() { How::Assign } else { named(A::HOWS, value) },
            "include_self" => case.include_self = value == true,
            "sizes" => case.sizes = lens(value),
            "widths" => case.widths = each(value, |pair| (lens(pair)[0], lens(pair)[1])),
            "count" | "shift" => case.number = integer(value),
            "mode" | "at" => case.mode = value.as_str().unwrap().into(),
            other => assert!(other == "op" || other == "expect", "unknown argument {other}"),
        }
    }
    let expected = expected(json);
    LAYOUTS.into_iter().for_each(|layout| forms::check(&case, [layout; 4], expected.as_deref()));
}

fn in_each_layout<B: Stored>(json: &Value, check: &dyn Fn(&Judge<'_, B>)) {
    let expected = expected(json);
    for layout in LAYOUTS {
        check(&Judge { expected: expected.as_deref(), layout, call: &|| format!("{layout:?} {json}") });
    }
}

fn cast_from<B: Stored, A: Stored>(json: &Value, judge: &Judge<'_, B>) {
    let a = judge.layout.owned(&array::<A>(&json["a"]));
    if json["op"] == "cast" {
        twins!(judge, array(), a => cast | par_cast());
        twins!(judge, output(&[]), |out| a => cast_into | par_cast_into(out));
    } else {
        let axis = integer(&json["axis"]);
        twins!(judge, arrays(), a => unbind_cast | par_unbind_cast(axis));
        twins!(judge, outputs(), |outs| a => unbind_cast_into | par_unbind_cast_into(axis, outs));
    }
}

fn cast_part<B: Stored, A: Stored>(json: &Value, layout: Layout) -> Box<dyn CastPart<B, IxDyn>> {
    Box::new(layout.owned(&array::<A>(json)))
}

fn cast_to<B: Stored>(json: &Value) {
    in_each_layout::<B>(json, &|judge| {
        if json["op"] != "cat_cast" {
            return by_dtype!(json["a"]["dtype"], cast_from::<B, _>(json, judge));
        }
        let parts = each(&json["parts"], |part| by_dtype!(part["dtype"], cast_part::<B, _>(part, judge.layout)));
        let (parts, axis): (Vec<_>, _) = (parts.iter().map(|part| &**part).collect(), integer(&json["axis"]));
        judge.array(cat_cast(&parts, axis));
        judge.array(par_cat_cast(&parts, axis));
        judge.output(&[1], &|out| cat_cast_into(&parts, axis, out));
        judge.output(&[1], &|out| par_cat_cast_into(&parts, axis, out));
    });
}

fn argwhere(json: &Value) {
    in_each_layout::<u64>(json, &|judge| {
        let mask = judge.layout.owned(&array::<bool>(&json["a"]));
        for found in [mask.argwhere(), mask.par_argwhere()] {
            judge.array(found.map(|found| found.mapv(|at| at as u64)));
        }
    });
}

#[test]
fn every_case_matches_in_every_layout_and_form() {
    crate::harness::share_all_work();
    let committed = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracle/cases.jsonl");
    let cases = std::fs::read_to_string(std::env::var("ORACLE_CASES").as_deref().unwrap_or(committed)).unwrap();
    let mut operators = BTreeSet::new();
    for json in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        operators.insert(json["op"].to_string());
        match (json.get("to"), json.get("a").unwrap_or(&json["parts"][0])) {
            (Some(to), _) => by_dtype!(to, cast_to::<_>(&json)),
            _ if json["op"] == "argwhere" => argwhere(&json),
            (None, first) => by_dtype!(first["dtype"], same_type::<_>(&json)),
        }
    }
    assert_eq!(operators.len(), 26);
    println!("{} cases match", cases.lines().count());
}
