//! What calls do to the process's pages, as Linux reports it.
#![cfg(all(target_os = "linux", feature = "std"))]

use std::process::Command;

use ndarray::prelude::*;
use ndarray_ops::reduce::{Mean, WideSum};
use ndarray_ops::{Result, prelude::*};

/// A field of `/proc/self/smaps` for the mapping that holds `address`.
fn of_mapping<T>(address: *const T, field: &str) -> String {
    let holds_address = |line: &&str| {
        let range = line.split(' ').next().and_then(|range| range.split_once('-'));
        let hex = |digits| usize::from_str_radix(digits, 16).ok();
        range.and_then(|(start, end)| Some(hex(start)?..hex(end)?)).is_some_and(|range| range.contains(&address.addr()))
    };
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let mut lines = maps.lines().skip_while(|line| !holds_address(line));
    lines.find_map(|line| line.strip_prefix(field)).unwrap().trim().to_owned()
}

#[test]
fn a_reduction_leaves_the_pages_of_other_slots_alone() -> Result<()> {
    const LEN: usize = 16 << 20;
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("zeros");
    let file = std::fs::File::options().read(true).write(true).create(true).truncate(true).open(path).unwrap();
    file.set_len(4 * LEN as u64).unwrap();
    // SAFETY: nothing else uses the file. The mapping is private, so each page that is written becomes anonymous.
    let mut bytes = unsafe { memmap2::MmapOptions::new().map_copy(&file) }.unwrap();
    let mut a = ArrayViewMut1::<f32>::from(bytemuck::cast_slice_mut(&mut bytes));

    a.index_reduce(0, &[5, 5], &[1.0, 2.0], Mean.exclude_self())?;
    a.index_put_reduce(ix![&[6]], 4.0, WideSum)?;
    a.view_mut().into_shape_with_order((4096, 4096))?.scatter_reduce(1, &array![[7]], 8.0, Mean.include_self())?;
    assert_eq!(a.slice(s![4..9]), array![0.0, 1.5, 4.0, 4.0, 0.0]);
    assert_eq!(of_mapping(a.as_ptr(), "Anonymous:"), of_mapping(a.as_ptr(), "KernelPageSize:"));
    Ok(())
}

#[test]
fn a_few_large_labels_leave_most_of_their_counts_untouched() -> Result<()> {
    let counts = Array1::from_iter((0..1000).map(|k| k * 99_991)).bincount(0)?;
    let resident = of_mapping(&counts[counts.len() / 2], "Rss:");
    let kilobytes: usize = resident.trim_end_matches(" kB").parse().unwrap();
    let is_forced = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled")
        .is_ok_and(|mode| mode.contains("[always]"));
    assert!(is_forced || kilobytes < counts.len() * size_of::<usize>() / 1024 / 4, "{resident} are resident");
    Ok(())
}

/// The setting is read once, so the test runs itself again with it.
#[test]
fn huge_pages_are_asked_for_unless_switched_off() -> Result<()> {
    const SETTING: &str = "NDARRAY_OPS_HUGE_PAGES";
    let result = array![1_u8].tile(&[96 << 20])?;
    let is_advised = of_mapping(&result[48 << 20], "VmFlags:").split(' ').any(|flag| flag == "hg");
    if std::env::var(SETTING).is_ok_and(|setting| setting == "0") {
        assert!(!is_advised);
        return Ok(());
    }
    let huge_page = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
    assert_eq!(is_advised, huge_page.is_ok_and(|bytes| bytes.trim().parse::<usize>().unwrap() <= 32 << 20));
    let again = Command::new(std::env::current_exe().unwrap()).arg("huge_pages").env(SETTING, "0").output().unwrap();
    assert!(again.status.success(), "{}", String::from_utf8_lossy(&again.stdout));
    Ok(())
}
