//! A motion as JSON or CSV, a pose, or a map of names.

use dna_headers::vmd::{Encoding, Motion, parse_name_map};

use super::headers::assert_printable;
use super::vmd::{assert_comes_back, binary, texts};

pub fn seeds() -> Vec<Vec<u8>> {
    let [json, csv] = texts(&Motion::parse(&binary()).unwrap());
    let spreadsheet = String::from_utf8_lossy(&csv).replace(',', ";").replace('.', ",");
    let utf16 = format!("\u{feff}{spreadsheet}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (pose, maps) =
        (include_bytes!("../../fixtures/vmd/pose.vpd"), ["old,new\nleg,頭\n", r#"{"leg": "\u982d"}"#]);
    [json, csv, spreadsheet.into(), utf16, pose.into()].into_iter().chain(maps.map(Vec::from)).collect()
}

pub fn run(bytes: &[u8]) -> bool {
    let encoding = Encoding::CP932;
    let [json, csv, pose] =
        [Motion::from_json, Motion::from_csv, Motion::from_vpd].map(|read| read(bytes, encoding));
    if let Ok(pose) = &pose {
        let mut text = Vec::new();
        if pose.write_vpd(&mut text).is_ok() {
            let again = Motion::from_vpd(&text, encoding).unwrap();
            assert!((1..=pose.key_count()).contains(&again.key_count()) || pose.key_count() == 0);
        }
    }
    let mut is_read = parse_name_map(bytes, encoding).inspect(|pairs| assert!(!pairs.is_empty())).is_ok();
    for read in [json, csv, pose] {
        let written = read.and_then(|motion| motion.to_bytes());
        is_read |= written
            .map(|bytes| assert_comes_back(&bytes))
            .map_err(|error| assert_printable(&error.to_string()))
            .is_ok();
    }
    is_read
}
