//! Runs the command.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The exit status, standard output and standard error.
pub fn run(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_makesdna")).current_dir(folder).args(arguments).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub fn printed(folder: &TempDir, arguments: &[&str]) -> String {
    let (status, out, errors) = run(folder.path(), arguments);
    assert_eq!(status, 0, "{arguments:?}: {errors}");
    out
}

pub fn parsed(folder: &TempDir, arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(folder, arguments)).unwrap()
}
