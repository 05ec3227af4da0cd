//! Crates and C programs outside the workspace, built as a user builds them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the workspace.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize().unwrap()
}

/// Runs a command that must succeed, and returns its standard output and error together.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{text}");
    text
}

/// The C compiler, which the tests need just as Rust's linker does.
pub fn c_compiler() -> Command {
    Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()))
}

/// A crate in a temporary folder that depends on the libraries by path.
pub struct UserCrate {
    folder: tempfile::TempDir,
}

impl UserCrate {
    /// `name` must differ between tests, which share one target folder.
    pub fn new(name: &str) -> Self {
        let user = Self { folder: tempfile::Builder::new().prefix("my crate é").tempdir().unwrap() };
        let (runtime, generator) = (workspace().join("dna-runtime"), workspace().join("makesdna"));
        user.write(
            "Cargo.toml",
            format!(
                "[package]\nname = {name:?}\nedition = \"2021\"\n\n[workspace]\n\n[profile.dev]\ndebug = false\n\n\
                 [dependencies]\ndna-runtime = {{ path = {runtime:?}, default-features = false, features = [\"std\"] }}\n\n\
                 [build-dependencies]\nmakesdna = {{ path = {generator:?} }}\n"
            ),
        );
        // The same versions as the workspace, which are already downloaded.
        user.write("Cargo.lock", fs::read(workspace().join("Cargo.lock")).unwrap());
        user
    }

    /// The crate's folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file of the crate.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// A Cargo command in the crate's folder.
    pub fn cargo(&self, arguments: &str) -> Command {
        let target =
            std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace().join("target"), PathBuf::from);
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command
            .env("CARGO_TARGET_DIR", target.join("outside"))
            .env("CARGO_TERM_COLOR", "never")
            .env_remove("DEBUG_SDNA");
        command
    }
}
