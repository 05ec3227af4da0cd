//! `makesdna completions`.

use std::io::Write;

use clap::CommandFactory;

use crate::failure::Outcome;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  makesdna completions bash > ~/.local/share/bash-completion/completions/makesdna"
)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    // Into memory first: clap_complete panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "makesdna", &mut script);
    Ok(out.write_all(&script)?)
}
