//! One line on the terminal, which shows that long work goes on.

use std::io::IsTerminal;
use std::sync::LazyLock;
use std::time::Duration;

use dna_runtime::internal::atomic::unfinished_bytes;
use indicatif::{HumanBytes, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Shorter work shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

static LINE: LazyLock<ProgressBar> =
    LazyLock::new(|| ProgressBar::hidden().with_style(style("{spinner} working, {elapsed} {msg}")));

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates here are valid")
}

/// Shows the time so far, and how much is written, if standard error is a terminal.
pub fn begin() {
    if !std::io::stderr().is_terminal() {
        return;
    }
    LINE.reset_elapsed();
    _ = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(PATIENCE);
        LINE.set_draw_target(ProgressDrawTarget::stderr());
        while !LINE.is_finished() {
            let written = unfinished_bytes();
            LINE.set_message(if written == 0 {
                String::new()
            } else {
                format!("({} written)", HumanBytes(written))
            });
            LINE.tick();
            std::thread::sleep(TICK);
        }
    });
}

/// The work has this many files. [`step`] counts one.
pub fn count_files(files: usize) {
    if files > 1 {
        LINE.set_length(files as u64);
        LINE.set_style(style("{wide_bar} {pos}/{len} files, {elapsed} {msg}"));
    }
}

pub fn step() {
    LINE.inc(1);
}

/// Takes the line away while `print` writes whole lines.
pub fn around<T>(print: impl FnOnce() -> T) -> T {
    LINE.suspend(print)
}

pub fn end() {
    LINE.finish_and_clear();
}
