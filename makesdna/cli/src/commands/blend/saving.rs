//! Where an edited file goes.

use std::io::Write;
use std::path::{Path, PathBuf};

use dna_blend::{Blend, Edited};

use crate::failure::{Failure, Outcome, plain, print_note, print_warning};
use crate::guard;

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

    pub fn require(&self) -> Outcome {
        self.is_given()
            .then_some(())
            .ok_or_else(|| Failure::input("say where the result goes: -o OUT, --in-place or --dry-run"))
    }

    /// Comes before the file is read.
    pub fn will_edit(&self, path: &Path) -> Outcome {
        self.require().map(|()| guard::will_edit(path))
    }

    /// Writes what a job made of the file at `path`, and says what that changed.
    pub fn save(&self, path: &Path, edited: &Edited, out: &mut dyn Write) -> Outcome {
        if self.out.as_ref().is_some_and(|target| guard::replaces_another(target, path)) {
            // A damaged file has none that are known.
            Blend::open(path).iter().for_each(guard::keep_dependencies);
        }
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
