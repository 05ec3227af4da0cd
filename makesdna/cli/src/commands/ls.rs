//! `makesdna ls`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use dna_runtime::File;
use dna_runtime::file::{Block, Compression, Format};
use indicatif::ProgressBar;
use serde_json::json;
use walkdir::WalkDir;

use crate::failure::{Failure, Outcome, print_error};
use crate::input::{FileOptions, first_bytes, summary};

/// List what files hold: a .blend's IDs, or the blocks of each type
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  makesdna ls scene.blend\n  makesdna ls assets/ --json")]
pub struct Args {
    /// Files, or folders to search for .blend files, .bullet files and save files
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Print a JSON array with an object for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: FileOptions,
}

/// Each file to list, or why a folder could not be read.
fn expand(path: &Path) -> Vec<(PathBuf, Option<String>)> {
    if !path.is_dir() {
        return vec![(path.into(), None)];
    }
    let wanted = |path: &Path| {
        let named = path.extension().is_some_and(|extension| {
            ["blend", "bullet", "sdna"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        path.is_file() && (named || first_bytes(path).starts_with(b"\x89DNA"))
    };
    let entries = WalkDir::new(path).into_iter().filter_map(|entry| match entry {
        Ok(entry) => wanted(entry.path()).then(|| (entry.path().into(), None)),
        Err(cause) => Some((path.into(), Some(cause.to_string()))),
    });
    let mut found: Vec<_> = entries.collect();
    found.sort();
    if found.is_empty() {
        found.push((
            path.into(),
            Some(format!("{}: this folder has no .blend, .bullet or save file", path.display())),
        ));
    }
    found
}

/// All that is read of a file, so that a fault is found before anything is printed.
struct Listing {
    file: File,
    /// The block and the name of each ID.
    ids: Vec<(usize, Option<String>)>,
}

impl Listing {
    fn read(file: File) -> dna_runtime::Result<Self> {
        let ids = file.blocks().filter(|block| file.format() == Format::Blend && block.code().len() == 2);
        let ids = ids
            .map(|block| block.visit(|id| Ok((block.index(), id.name().map(Into::into)))))
            .collect::<dna_runtime::Result<_>>()?;
        Ok(Self { file, ids })
    }

    fn ids(&self) -> impl Iterator<Item = (Block<'_>, Option<&str>)> {
        self.ids.iter().filter_map(|(index, name)| Some((self.file.block(*index)?, name.as_deref())))
    }

    /// For each type, its blocks and its values.
    fn types(&self) -> BTreeMap<&str, (usize, usize)> {
        let mut types = BTreeMap::<_, (usize, usize)>::new();
        for block in
            self.file.blocks().filter(|block| self.file.format() != Format::Blend && block.code() != "DNA1")
        {
            let total = types.entry(block.type_name()).or_default();
            *total = (total.0 + 1, total.1.saturating_add(block.count()));
        }
        types
    }

    fn write_json(&self, path: &Path, out: &mut dyn Write) -> Outcome {
        let mut head: serde_json::Map<_, _> =
            [("path".into(), path.to_string_lossy().into())].into_iter().chain(summary(&self.file)).collect();
        head.insert("blocks".into(), self.file.blocks().len().into());
        let key = if self.file.format() == Format::Blend { "ids" } else { "types" };
        write!(out, "{},\"{key}\":[", serde_json::to_string(&head)?.trim_end_matches('}'))?;
        let ids = self
            .ids()
            .map(|(block, name)| json!({"code": block.code(), "type": block.type_name(), "name": name}));
        let types = self
            .types()
            .into_iter()
            .map(|(name, (blocks, count))| json!({"type": name, "blocks": blocks, "count": count}));
        for (position, row) in ids.chain(types).enumerate() {
            write!(out, "{}{row}", if position == 0 { "" } else { "," })?;
        }
        Ok(out.write_all(b"]}")?)
    }

    fn write_text(&self, path: &Path, out: &mut dyn Write) -> Outcome {
        // A name from a file must not be able to steer the terminal.
        let text = |text: &str| text.replace(char::is_control, "\u{fffd}");
        let (file, version) = (&self.file, self.file.version());
        let kind = match file.format() {
            Format::Blend if version < 300 => format!("Blender {}.{:02}", version / 100, version % 100),
            Format::Blend => format!("Blender {}.{}", version / 100, version % 100),
            Format::Bullet => format!("Bullet {}.{:02}", version / 100, version % 100),
            Format::Save => format!("save file, version {version}"),
            _ => "VMD motion".into(),
        };
        let (sdna, path) = (file.schema(), text(&path.to_string_lossy()));
        write!(out, "{path}: {kind}, {}-byte pointers, {}-endian", sdna.pointer_len(), sdna.endian())?;
        let compression = if file.compression() == Compression::None {
            "uncompressed".into()
        } else {
            file.compression().to_string()
        };
        writeln!(out, ", {compression}, {} blocks, {} structs", file.blocks().len(), sdna.structs().len())?;
        for (block, name) in self.ids() {
            writeln!(
                out,
                "  {} {:20} {}",
                text(block.code()),
                text(block.type_name()),
                text(name.unwrap_or(""))
            )?;
        }
        for (name, (blocks, count)) in self.types() {
            writeln!(out, "  {:23} {count} in {blocks} block(s)", text(name))?;
        }
        Ok(())
    }
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let files: Vec<_> = args.paths.iter().flat_map(|path| expand(path)).collect();
    // indicatif draws only if standard error is a terminal.
    let progress = if files.len() > 1 { ProgressBar::new(files.len() as u64) } else { ProgressBar::hidden() };
    let mut failed = 0;
    for (position, (path, unreadable)) in files.iter().enumerate() {
        let opened =
            unreadable.as_ref().map_or_else(|| args.options.open(path), |cause| Err(Failure::input(cause)));
        let within = |cause| Failure::input(format!("{}: {cause}", path.display()));
        let listing = opened.and_then(|file| Listing::read(file).map_err(within));
        progress.suspend(|| -> Outcome {
            if args.json {
                writeln!(out, "{}", if position == 0 { "[" } else { "," })?;
            }
            match listing {
                Ok(listing) if args.json => listing.write_json(path, out)?,
                Ok(listing) => listing.write_text(path, out)?,
                Err(Failure::Input(message)) => {
                    failed += 1;
                    print_error(&message);
                    if args.json {
                        write!(out, "{}", json!({"path": path.to_string_lossy(), "error": message}))?;
                    }
                }
                Err(other) => return Err(other),
            }
            Ok(out.flush()?)
        })?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    if args.json {
        writeln!(out, "\n]")?;
    }
    if failed > 0 {
        Err(Failure::input(format!("{failed} of {} files could not be read", files.len())))
    } else {
        Ok(())
    }
}
