//! Leaves no temporary file behind when the user stops the command.

use dna_runtime::internal::atomic::abandon;

use crate::progress;

/// If the handler cannot be set up, the command still works, and an interruption leaves the old file whole.
#[cfg(unix)]
pub fn clean_up_on_signals() {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    // With a handler, a write past `ulimit -f` fails as one to a full disk does.
    _ = signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default());
    // `nohup` takes standard error off the terminal, and wants a hang-up ignored.
    let hang_up = std::io::stderr().is_terminal().then_some(SIGHUP);
    let (send, handling) = std::sync::mpsc::channel();
    _ = std::thread::Builder::new().spawn(move || {
        let signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up));
        _ = send.send(());
        if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
            abandon();
            progress::end();
            // Ending by the signal tells a shell to stop its loop too.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    _ = handling.recv();
}

#[cfg(windows)]
pub fn clean_up_on_signals() {
    _ = ctrlc::set_handler(|| {
        abandon();
        progress::end();
        std::process::exit(130);
    });
}
