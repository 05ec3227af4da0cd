//! Timing, and the lines of the report.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Outcome;

/// One contestant. It returns the seconds that one run took.
pub type Case<'a> = (&'a str, &'a mut dyn FnMut() -> f64);

/// The seconds that `work` takes. Its result is dropped after the clock stops.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let seconds = start.elapsed().as_secs_f64();
    drop(result);
    seconds
}

/// Runs the cases in turn, so that a busy moment slows all alike, and prints and returns each one's median.
pub fn race<const N: usize>(title: &str, rounds: usize, mut cases: [Case<'_>; N]) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for (case, samples) in cases.iter_mut().zip(&mut samples) {
            // The first round only warms caches.
            samples.extend(Some(case.1()).filter(|_| round > 0));
        }
    }
    let medians = samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    });
    println!("\n{title}");
    for (case, median) in cases.iter().zip(medians) {
        let (scale, unit) = if median < 1e-6 {
            (1e9, "ns")
        } else if median < 1e-3 {
            (1e6, "us")
        } else {
            (1e3, "ms")
        };
        println!("  {:<44} {:>9.2} {unit} {:>9.2}x", case.0, median * scale, median / medians[0]);
    }
    medians
}

/// Prints a ratio beside the most that it should be.
pub fn at_most(what: &str, ratio: f64, limit: f64) {
    println!("  {} {what}: {ratio:.3}, limit {limit:.3}", if ratio <= limit { "met   " } else { "MISSED" });
}

/// The seconds that a whole process takes. A failure ends the benchmark, since its time would mean nothing.
pub fn process(command: &mut Command) -> f64 {
    time(|| {
        assert!(
            command.stdout(Stdio::null()).status().is_ok_and(|status| status.success()),
            "{command:?} failed"
        )
    })
}

/// The peak resident memory of a process in bytes, as GNU time reports it.
pub fn peak_memory(command: &Command) -> Outcome<f64> {
    let mut timed = Command::new("time");
    let output = timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args()).output();
    let output = output.map_err(|cause| format!("peak memory needs GNU `time`: {cause}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stderr)?.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0)
}

/// A copy into huge pages, where the system gives them on request. No writer of fresh memory can be faster.
pub fn huge_page_copy(bytes: &[u8]) -> f64 {
    time(|| {
        let mut copy = memmap2::MmapMut::map_anon(bytes.len()).expect("memory for a copy");
        #[cfg(target_os = "linux")]
        copy.advise(memmap2::Advice::HugePage).expect("a kernel with huge pages");
        copy.copy_from_slice(bytes);
        copy
    })
}
