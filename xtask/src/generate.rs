//! `cargo xtask makesdna` and `cargo xtask makesrna`.

use std::io::Write;
use std::path::PathBuf;

use makesdna::{Builder, Console, Format};

use crate::{Failure, Outcome, cargo};

#[derive(clap::Args)]
pub struct Args {
    /// An include list, a header, a folder, or source/blender/makesdna of a Blender tree [default: dna-headers]
    source: Option<PathBuf>,
    /// Print the debugSDNA trace: 1 headers, 2 structs and tables, 3 offsets and places, 4 what is passed over
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=4))]
    debug: Option<u8>,
    /// The folder to write into [default: target/dna]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to write, out of rust, bin, c and json
    #[arg(long, value_name = "FORMATS", value_delimiter = ',', default_value = "rust,bin")]
    emit: Vec<String>,
    /// Define a macro for C headers
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for included headers
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Read system headers too, with the folders and macros of the C compiler ($CC, or cc)
    #[arg(long)]
    system_includes: bool,
    /// Take only these structs and what they embed; no other has to be storable
    #[arg(long = "struct", value_name = "A,B", value_delimiter = ',')]
    structs: Vec<String>,
    /// Refuse padding, guesses, and what differs between systems: long, usize, bit-fields, unions
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Args)]
pub struct RnaArgs {
    #[command(flatten)]
    dna: Args,
    /// The list of RNA definitions for SOURCE [default without SOURCE: that of dna-headers]
    #[arg(requires = "source")]
    process_list: Option<PathBuf>,
}

pub fn makesdna(args: &Args) -> Outcome {
    generate(args, None)
}

pub fn makesrna(args: &RnaArgs) -> Outcome {
    match (&args.dna.source, &args.process_list) {
        (Some(_), None) => Err(Failure::Usage(
            "name the headers and then the process list: cargo xtask makesrna SOURCE PROCESS_LIST",
        )),
        (_, list) => generate(
            &args.dna,
            Some(list.clone().unwrap_or_else(|| cargo::root().join("dna-headers/rna/process.txt"))),
        ),
    }
}

fn generate(args: &Args, process_list: Option<PathBuf>) -> Outcome {
    let source = args.source.clone().unwrap_or_else(|| cargo::root().join("dna-headers/dna"));
    let mut formats = args.emit.iter().map(|name| name.parse()).collect::<Result<Vec<Format>, _>>()?;
    formats.extend(process_list.as_ref().map(|_| Format::Rna));
    let out = args.out.clone().unwrap_or_else(|| cargo::target_dir().join("dna"));
    let mut builder = Builder::new().source(source).out_dir(out).emit(formats).strict(args.strict);
    builder = builder.console(Console::Stdout).system_includes(args.system_includes).only(&args.structs);
    builder = args.include_dirs.iter().fold(builder, Builder::include_dir);
    builder = process_list.into_iter().fold(builder, Builder::process_list);
    builder = args.defines.iter().fold(builder, |builder, definition| builder.define(definition));
    let summary = args.debug.into_iter().fold(builder, Builder::debug).generate()?;
    summary.warnings().iter().for_each(|warning| eprintln!("{warning}\n"));
    // A closed pipe is the reader's choice, not a failure.
    _ = writeln!(std::io::stdout(), "{summary}");
    Ok(())
}
