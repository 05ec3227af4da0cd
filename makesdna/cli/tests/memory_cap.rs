//! Running out of memory on a file is an error, not an abort.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Command;

#[test]
fn a_blend_of_countless_empty_blocks_is_refused() {
    // Every 20 zeros are a block, whose entry in the index is three times that size.
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"BLENDER_v279").unwrap();
    file.as_file().set_len(100 << 20).unwrap();
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 400000 && exec "$0" ls "$1""#, env!("CARGO_BIN_EXE_makesdna")])
        .arg(file.path())
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{errors}");
    assert!(errors.contains("not enough memory"), "{errors}");
}
