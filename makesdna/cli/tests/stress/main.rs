//! Inputs that would destroy a file, abort the program, steer a terminal or never end. Each command runs under a cap
//! on its memory and its processor time, which only a job that is out of step with its input can reach.
#![cfg(target_os = "linux")]

mod destroying;
mod inputs;
mod limits;
mod memory;
mod text;
mod time;

use std::path::PathBuf;
use std::process::Command;

const KILOBYTES: u32 = 1_000_000;
const SECONDS: u32 = 60;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with<T: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.into_iter().for_each(|(name, bytes)| folder.write(name, bytes));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// A line of shell, in which `makesdna` is the command.
    fn shell(&self, line: &str) -> Command {
        let program = std::path::Path::new(env!("CARGO_BIN_EXE_makesdna"));
        let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.current_dir(self.0.path()).env("PATH", path);
        command.args(["-c", &format!("ulimit -v {KILOBYTES} && ulimit -t {SECONDS} && {line}")]);
        command
    }

    /// Standard output, and then standard error.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> String {
        let output = self.shell(line).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "{line}: {text:.2000}");
        text
    }

    #[track_caller]
    fn says(&self, line: &str, status: i32, words: &str) {
        let text = self.run(line, status);
        assert!(text.contains(words), "{line}: {text:.2000}");
    }
}
