//! Reads a line that `oracle/cases.py` wrote.

use serde_json::{Map, Value};

use super::data::Data;
use super::element::{Bits, Dtype, How, Rule};
use super::judge::Answer;

/// A call with NumPy's answer. Reading an argument removes it, so that none can be overlooked.
pub struct Recorded(Map<String, Value>);

impl Recorded {
    pub fn parse(line: &str) -> Self {
        Self(serde_json::from_str(line).unwrap())
    }

    /// The type of the array, or else that of the result.
    pub fn element(&self) -> Dtype {
        match (self.0.get("a"), self.0.get("to")) {
            (Some(array), _) => dtype(&array["dtype"]),
            (None, Some(to)) => dtype(to),
            (None, None) => dtype(&self.0["parts"][0]["dtype"]),
        }
    }

    pub fn unread(&self) -> Vec<&String> {
        self.0.keys().collect()
    }

    pub fn json(&mut self, key: &str) -> Value {
        self.0.remove(key).unwrap_or_else(|| panic!("the case has no {key}"))
    }

    pub fn list<T>(&mut self, key: &str, read: fn(&Value) -> T) -> Vec<T> {
        list(&self.json(key), read)
    }

    pub fn array(&mut self, key: &str) -> Data {
        array(&self.json(key))
    }

    pub fn integer(&mut self, key: &str) -> isize {
        integer(&self.json(key))
    }

    pub fn dtype(&mut self, key: &str) -> Dtype {
        dtype(&self.json(key))
    }

    /// The option whose name is written in snake case.
    pub fn named<T: Copy + std::fmt::Debug>(&mut self, key: &str, options: &[T]) -> T {
        let name = self.json(key).as_str().unwrap().replace('_', "");
        *options.iter().find(|option| format!("{option:?}").eq_ignore_ascii_case(&name)).unwrap()
    }

    pub fn rule(&mut self) -> Rule {
        use How::*;
        if self.0["reduce"].is_null() {
            self.0["reduce"] = "assign".into();
        }
        let how = self.named("reduce", &[Assign, Sum, Prod, Min, Max, WideSum, Mean]);
        Rule { how, include_self: self.json("include_self") == true }
    }

    pub fn answer(&mut self) -> Answer {
        match self.json("expect") {
            Value::String(_) => None,
            several @ Value::Array(_) => Some(list(&several, array)),
            one => Some(vec![array(&one)]),
        }
    }
}

fn list<T>(json: &Value, read: fn(&Value) -> T) -> Vec<T> {
    json.as_array().unwrap().iter().map(read).collect()
}

pub fn integer(json: &Value) -> isize {
    json.as_i64().unwrap() as isize
}

pub fn len(json: &Value) -> usize {
    json.as_u64().unwrap() as usize
}

pub fn array(json: &Value) -> Data {
    let dtype = dtype(&json["dtype"]);
    let hex = json["hex"].as_str().unwrap();
    let digits = 2 * dtype.size();
    let element = |at: usize| {
        let big_endian = Bits::from_str_radix(&hex[at..at + digits], 16).unwrap();
        dtype.truncated(big_endian.swap_bytes() >> (128 - 4 * digits))
    };
    Data::new(dtype, &list(&json["shape"], len), (0..hex.len()).step_by(digits).map(element).collect())
}

fn dtype(json: &Value) -> Dtype {
    match json.as_str().unwrap() {
        "bool" => Dtype::Bool,
        "int8" => Dtype::I8,
        "int16" => Dtype::I16,
        "int32" => Dtype::I32,
        "int64" => Dtype::I64,
        "uint8" => Dtype::U8,
        "uint16" => Dtype::U16,
        "uint32" => Dtype::U32,
        "uint64" => Dtype::U64,
        "float16" => Dtype::F16,
        "bfloat16" => Dtype::Bf16,
        "float32" => Dtype::F32,
        "float64" => Dtype::F64,
        other => panic!("unknown dtype {other}"),
    }
}
