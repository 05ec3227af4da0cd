//! Where an edited file goes.

use std::io::Write;
use std::path::{Path, PathBuf};

use dna_blend::{Blend, Edited};
use same_file::is_same_file;

use crate::failure::{Failure, Outcome, plain, print_note, print_warning};

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write
    #[arg(short, long, value_name = "OUT", conflicts_with = "in_place")]
    pub out: Option<PathBuf>,
    /// Change FILE itself, and keep the old one as .blend1
    #[arg(long)]
    pub in_place: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Destination {
    pub fn is_given(&self) -> bool {
        self.out.is_some() || self.in_place || self.dry_run
    }

    /// Comes before the work. `others` are the inputs beside the file that is edited.
    pub fn check(&self, others: &[&Path]) -> Outcome {
        let is_out =
            |other: &&&Path| self.out.as_ref().is_some_and(|out| is_same_file(out, other).unwrap_or(false));
        match others.iter().find(is_out) {
            _ if !self.is_given() => {
                Err(Failure::input("say where the result goes: -o OUT, --in-place or --dry-run"))
            }
            Some(other) => Err(Failure::input(format!("{} is an input, and would be lost", other.display()))),
            None => Ok(()),
        }
    }

    /// Writes what a job made of the file at `path`, and says what that changed.
    pub fn save(&self, path: &Path, edited: &Edited, out: &mut dyn Write) -> Outcome {
        match &self.out {
            _ if self.dry_run => {}
            Some(target) => edited.file.save(target)?,
            None if edited.changes.is_empty() => {}
            None => edited.save_with_backup(path)?,
        }
        edited.changes.iter().try_for_each(|change| writeln!(out, "{}", plain(change)))?;
        edited.changes.is_empty().then(|| writeln!(out, "nothing to change")).transpose()?;
        out.flush()?;
        edited.notices.iter().for_each(print_note);
        self.dry_run.then(|| {
            print_note(format!(
                "{} stays as it is, since this is a dry run",
                self.out.as_deref().unwrap_or(path).display()
            ))
        });
        Ok(())
    }

    /// As `save`, for a job that leaves relative paths as they are.
    pub fn save_beside(
        &self,
        (blend, path): (&Blend, &Path),
        edited: &Edited,
        out: &mut dyn Write,
    ) -> Outcome {
        self.save(path, edited, out)?;
        self.out.iter().flat_map(|out| blend.losses_at(out)).for_each(print_warning);
        Ok(())
    }
}
