//! NumPy's answers, as `oracle/cases.py` records them. `ORACLE_CASES` names another file of cases.

use std::collections::BTreeSet;

use crate::harness::element::by_primitive;
use crate::harness::families::for_primitive;
use crate::harness::layout::Layout;
use crate::harness::oracle::Recorded;

const LAYOUTS: [Layout; 4] = [Layout::RowMajor, Layout::ColumnMajor, Layout::Reversed, Layout::Stepped];

#[test]
fn every_case_matches_in_every_layout_and_form() {
    crate::harness::share_all_work();
    let committed = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracle/cases.jsonl");
    let cases = std::fs::read_to_string(std::env::var("ORACLE_CASES").as_deref().unwrap_or(committed)).unwrap();
    let mut checked = BTreeSet::new();
    for mut case in cases.lines().map(Recorded::parse) {
        let name = case.json("op");
        let operators = by_primitive!(case.element(), A => for_primitive::<A>());
        let operator = operators.iter().find(|operator| name == operator.name);
        let operator = operator.unwrap_or_else(|| panic!("no family has {name}"));
        operator.check_recorded(case, &LAYOUTS);
        checked.insert(operator.name);
    }
    let recorded = for_primitive::<f32>().into_iter().filter(|operator| operator.is_recorded);
    assert_eq!(checked, recorded.map(|operator| operator.name).collect());
    println!("{} cases match", cases.lines().count());
}
