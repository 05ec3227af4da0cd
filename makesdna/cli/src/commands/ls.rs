//! `makesdna ls`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use dna_runtime::File;
use dna_runtime::file::{Block, Compression, Format};
use serde_json::json;

use crate::batch::{Files, Wanted};
use crate::failure::{Outcome, plain};
use crate::input::{FileOptions, motion_structs, summary};

/// List what files hold: a .blend's IDs, or the blocks of each type
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  makesdna ls scene.blend\n  makesdna ls assets/ --json")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Print a JSON array with an object for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: FileOptions,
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
        let (file, version) = (&self.file, self.file.version());
        let kind = match file.format() {
            Format::Blend if version < 300 => format!("Blender {}.{:02}", version / 100, version % 100),
            Format::Blend => format!("Blender {}.{}", version / 100, version % 100),
            Format::Bullet => format!("Bullet {}.{:02}", version / 100, version % 100),
            Format::Save => format!("save file, version {version}"),
            _ => "VMD motion".into(),
        };
        let (sdna, path) = (file.schema(), plain(&path.to_string_lossy()));
        let compression = if file.compression() == Compression::None {
            "uncompressed".into()
        } else {
            file.compression().to_string()
        };
        let (pointers, structs) = match file.format() {
            Format::Blend | Format::Bullet | Format::Save => {
                (format!("{}-byte pointers, ", sdna.pointer_len()), sdna.structs().len())
            }
            _ => (String::new(), motion_structs(sdna).count()),
        };
        let (endian, blocks) = (sdna.endian(), file.blocks().len());
        writeln!(
            out,
            "{path}: {kind}, {pointers}{endian}-endian, {compression}, {blocks} blocks, {structs} structs"
        )?;
        for (block, name) in self.ids() {
            writeln!(
                out,
                "  {} {:20} {}",
                plain(block.code()),
                plain(block.type_name()),
                plain(name.unwrap_or(""))
            )?;
        }
        for (name, (blocks, count)) in self.types() {
            writeln!(out, "  {:23} {count} in {blocks} block(s)", plain(name))?;
        }
        Ok(())
    }
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let list = |path: &Path, out: &mut dyn Write| {
        let listing = Listing::read(args.options.open(path)?)?;
        if args.json { listing.write_json(path, out) } else { listing.write_text(path, out) }.map(|()| 0)
    };
    args.files.each((Wanted::AnyData, args.json), out, list).map(drop)
}
