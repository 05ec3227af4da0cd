//! The workspace's folders, and running Cargo in it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Failure, Outcome};

pub fn root() -> PathBuf {
    // `cargo run` sets this anew, so a moved checkout still finds itself.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().map_or_else(|| "..".into(), Into::into)
}

pub fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| absolute(folder.as_ref()))
}

/// Children run in the workspace's root, so the user's paths are made absolute first.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).args(arguments.split_whitespace());
    command
}

pub fn run(command: &mut Command) -> Outcome {
    let arguments: Vec<_> =
        command.get_args().map(|argument| argument.to_string_lossy().into_owned()).collect();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Failure::Check(format!("`cargo {}` failed: {status}", arguments.join(" ")))),
        Err(cause) => Err(Failure::Check(format!("cannot run cargo: {cause}"))),
    }
}
