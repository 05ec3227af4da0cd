//! The commands that write a folder or a zip.

use std::io::Write;
use std::path::PathBuf;

use dna_blend::Bundle;

use super::saving::folder_of;
use crate::failure::{Failure, Outcome, plain, print_note, print_warning};
use crate::input::BlendFile;
use crate::progress;

#[derive(clap::Args)]
struct Output {
    /// The folder to write to, or a name that ends in .zip
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are there with other contents
    #[arg(long)]
    overwrite: bool,
    /// List the files, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Output {
    fn write(&self, bundle: &Bundle<'_>, out: &mut dyn Write) -> Outcome {
        let count = bundle.paths().count();
        if !self.dry_run {
            progress::count_files(count);
            bundle.write(&self.out, self.overwrite, &mut progress::step)?;
        }
        bundle.paths().try_for_each(|path| writeln!(out, "{}", plain(&path.to_string_lossy())))?;
        out.flush()?;
        bundle.notices.iter().for_each(print_note);
        bundle.missing.iter().for_each(|path| print_warning(format!("{} is missing", path.display())));
        print_note(format!(
            "{count} file(s) {} {}",
            if self.dry_run { "would go to" } else { "are in" },
            self.out.display()
        ));
        Ok(())
    }
}

/// Copy a file and all that it needs into a folder or a zip, so that it opens anywhere
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend pack shots/sh010/shot.blend --project . --out farm.zip")]
pub struct Pack {
    #[command(flatten)]
    file: BlendFile,
    /// What lies below this folder keeps its place, and the rest goes to _outside [default: FILE's folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// Exit with 1 if a file is missing. The rest is still packed
    #[arg(long)]
    check: bool,
}

impl Pack {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let bundle = self.file.open()?.pack(self.project.as_deref().unwrap_or(folder_of(&self.file.path)))?;
        self.output.write(&bundle, out)?;
        match bundle.missing.len() {
            missing @ 1.. if self.check => Err(Failure::Check(format!("{missing} file(s) are missing"))),
            _ => Ok(()),
        }
    }
}

/// Write out the packed files, the texts and the thumbnail
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend extract shot.blend --out contents")]
pub struct Extract {
    #[command(flatten)]
    file: BlendFile,
    #[command(flatten)]
    output: Output,
}

impl Extract {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let blend = self.file.open()?;
        if self.output.overwrite {
            crate::guard::keep_dependencies(&blend);
        }
        self.output.write(&blend.extract()?, out)
    }
}
