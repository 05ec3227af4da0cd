//! The SOURCE and SCHEMA arguments, and the options that say how headers are read.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use dna_runtime::{Endian, PointerSize, Sdna};
use makesdna::{BlenderVersion, Builder, Catalog, Console, Dna, Target};

use crate::failure::{Failure, Outcome, print_diagnostics};
use crate::input::{FileOptions, all_bytes, first_bytes, is_data_file, piped};

#[derive(Clone, Copy, ValueEnum)]
enum Width {
    #[value(name = "4")]
    Four,
    #[value(name = "8")]
    Eight,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Little,
    Big,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading headers")]
pub struct HeaderOptions {
    /// Define a macro for C headers
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for included headers
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Read system headers too, with the folders and macros of the C compiler ($CC, or cc)
    #[arg(long)]
    system_includes: bool,
    /// Turn on these features for Rust headers
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    features: Vec<String>,
    /// Make a cfg option hold for Rust headers
    #[arg(long, value_name = "NAME[=VALUE]")]
    cfg: Vec<String>,
    /// Take only these structs and what they embed; no other has to be storable
    #[arg(long = "struct", value_name = "A,B", value_delimiter = ',')]
    structs: Vec<String>,
    /// Refuse padding, guesses, and what differs between systems: long, usize, bit-fields, unions
    #[arg(long)]
    strict: bool,
    /// Follow the rules of this Blender release [default: detected in a Blender tree]
    #[arg(long, value_name = "VERSION", value_parser = parse::<BlenderVersion>)]
    blender: Option<BlenderVersion>,
    /// Take stored names from a file of DNA_STRUCT_RENAME lines
    #[arg(long, value_name = "FILE")]
    renames: Vec<PathBuf>,
    /// Lay out for this target [default: the host]
    #[arg(long, value_name = "TRIPLE", value_parser = parse::<Target>)]
    target: Option<Target>,
    /// Lay out for this pointer size
    #[arg(long, value_name = "BYTES")]
    pointer_size: Option<Width>,
    /// Encode in this byte order
    #[arg(long, value_name = "ORDER")]
    endian: Option<Order>,
    /// Print the debugSDNA trace: 1 headers, 2 structs and tables, 3 offsets and places, 4 what is passed over
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=4))]
    debug: Option<u8>,
}

/// For clap, which adds its own `error:`.
pub fn parse<T: std::str::FromStr<Err = makesdna::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: makesdna::Error| error.diagnostics().iter().map(|d| d.message()).collect())
}

impl HeaderOptions {
    pub fn builder(&self, source: &Path) -> Builder {
        let mut target = self.target.clone().unwrap_or_else(Target::host);
        match self.pointer_size {
            Some(Width::Four) => target.pointer_size = PointerSize::Four,
            Some(Width::Eight) => target.pointer_size = PointerSize::Eight,
            None => {}
        }
        match self.endian {
            Some(Order::Little) => target.endian = Endian::Little,
            Some(Order::Big) => target.endian = Endian::Big,
            None => {}
        }
        let builder = piped(source)
            .map_or_else(|| Builder::new().source(source), |text| Builder::new().header_text(source, &*text));
        let mut builder = builder.strict(self.strict).target(target).console(Console::Stdout);
        builder = builder.system_includes(self.system_includes).only(&self.structs);
        builder = self.include_dirs.iter().fold(builder, Builder::include_dir);
        let features = self.features.iter().map(|name| format!("feature={name}"));
        builder = features.chain(self.cfg.clone()).fold(builder, |builder, option| builder.cfg(&option));
        builder = self.defines.iter().fold(builder, |builder, definition| builder.define(definition));
        builder = self.renames.iter().fold(builder, Builder::renames);
        builder = self.blender.into_iter().fold(builder, Builder::blender);
        self.debug.into_iter().fold(builder, Builder::debug)
    }
}

#[derive(clap::Args)]
pub struct SchemaOptions {
    #[command(flatten)]
    pub file: FileOptions,
    #[command(flatten)]
    headers: HeaderOptions,
}

impl SchemaOptions {
    /// Reads any SCHEMA, and gives the names that it has for the structs of `--struct`.
    pub fn catalog(&self, path: &Path, console: Console) -> Outcome<(Catalog, Vec<String>)> {
        if let Some(catalog) = self.stored_catalog(path)? {
            let names = self.headers.structs.iter().map(|name| name.trim().to_owned());
            return Ok((catalog, names.filter(|name| !name.is_empty()).collect()));
        }
        let dna = load(&self.headers.builder(path).console(console))?;
        Ok((dna.catalog(), dna.chosen().map(Into::into).collect()))
    }

    /// `None` for headers. Files are told apart by their first bytes.
    fn stored_catalog(&self, path: &Path) -> Outcome<Option<Catalog>> {
        let within = |cause: &dyn std::fmt::Display| Failure::input(format!("{}: {cause}", path.display()));
        let has_extension =
            |wanted: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
        let start = first_bytes(path);
        if is_data_file(path) {
            Ok(Some(self.file.open(path)?.schema_with_rows()?.into()))
        } else if start.starts_with(b"SDNANAME") || has_extension("bin") {
            let bytes = all_bytes(path).map_err(|cause| within(&cause))?;
            Ok(Some(Sdna::from_data(&bytes).map_err(|cause| within(&cause))?.into()))
        } else if has_extension("json") || start.starts_with(b"{") {
            let text = piped(path).map_or_else(
                || makesdna::read_text(path),
                |bytes| Ok(String::from_utf8_lossy(&bytes).into()),
            );
            let text = text.map_err(|cause| within(&cause))?;
            Catalog::from_json(&text).map(Some).map_err(|error| within(&error.diagnostics()[0].message()))
        } else if piped(path).is_some() && path.extension().is_none() {
            Err(within(
                &"a pipe has no name to tell a header's language by, and this one holds no data file, dna.bin or dna.json",
            ))
        } else {
            Ok(None)
        }
    }
}

/// Reads headers, and shows their warnings. The result is never freed: that takes time, and the process ends soon.
pub fn load(builder: &Builder) -> Outcome<ManuallyDrop<Dna>> {
    let dna = builder.load()?;
    print_diagnostics(dna.warnings());
    Ok(ManuallyDrop::new(dna))
}

/// Where the trace goes. It stays out of output that a program will read.
pub fn console(is_for_a_program: bool) -> Console {
    if is_for_a_program { Console::Stderr } else { Console::Stdout }
}
