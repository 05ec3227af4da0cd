//! `makesdna inspect`.

use std::io::Write;
use std::path::PathBuf;

use dna_runtime::file::write_atomic;
use dna_runtime::sdna::Struct;
use makesdna::Catalog;

use crate::failure::Outcome;
use crate::input::{first_bytes, motion_structs};
use crate::page;
use crate::schema::{SchemaOptions, console};

/// Show each struct's members with offset, size, alignment and padding
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  makesdna inspect dna/includefiles.txt\n  makesdna inspect scene.blend --struct Object\n  makesdna inspect scene.blend --html layout.html"
)]
pub struct Args {
    /// Headers, a dna.bin or dna.json, a .blend, or a save file
    schema: PathBuf,
    /// Print JSON, in the form of dna.json
    #[arg(long)]
    json: bool,
    /// Write a self-contained page with search, byte maps and links between types
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    html: Option<PathBuf>,
    #[command(flatten)]
    options: SchemaOptions,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let (catalog, wanted) = args.options.catalog(&args.schema, console(args.json))?;
    let sdna = catalog.schema();
    let mut structs = wanted.iter().map(|name| sdna.require_struct(name)).collect::<Result<Vec<_>, _>>()?;
    let (all, pointers): (Vec<_>, _) = if dna_headers::vmd::is_vmd(&first_bytes(&args.schema)) {
        (motion_structs(sdna).collect(), String::new())
    } else {
        (sdna.structs().collect(), format!("{}-byte pointers, ", sdna.pointer_len()))
    };
    if structs.is_empty() {
        structs.extend(&all);
    }
    if let Some(path) = &args.html {
        crate::guard::check(path)?;
        if crate::input::is_data_file(path) {
            return Err(crate::failure::Failure::input(format!(
                "{} names a data file, and --html writes a page",
                path.display()
            )));
        }
        // Pages get shared, so the title leaves out the folders above the schema.
        let title = args.schema.file_name().map_or("SDNA".into(), |name| name.to_string_lossy());
        return Ok(write_atomic(path, page::render(&title, &catalog.json_of(structs)).as_bytes())?);
    }
    if args.json {
        return Ok(out.write_all(catalog.json_of(structs).as_bytes())?);
    }
    writeln!(out, "{} structs, {pointers}{}-endian", all.len(), sdna.endian())?;
    structs
        .into_iter()
        .filter(|entry| entry.stored_name() != "raw_data")
        .try_for_each(|entry| table(&catalog, entry, out))
}

fn stored_as(name: &str, stored: &str) -> String {
    if name == stored { String::new() } else { format!(" (stored as {})", stored.escape_debug()) }
}

fn table(catalog: &Catalog, entry: Struct<'_>, out: &mut dyn Write) -> Outcome {
    let padding: usize =
        entry.members().filter(|member| member.is_padding()).map(|member| member.size()).sum();
    let (name, align) = (entry.name(), entry.align());
    let renamed = stored_as(name, entry.stored_name());
    writeln!(
        out,
        "\n{} {}{renamed}: size {}, alignment {align}, padding {padding}",
        if entry.is_union() { "union" } else { "struct" },
        name.escape_debug(),
        entry.size()
    )?;
    let types: Vec<_> =
        entry.declared_members().map(|member| member.header_type().escape_debug().to_string()).collect();
    let width = types.iter().map(|text| text.chars().count()).fold(4, usize::max).min(60);
    writeln!(out, "  offset   size  align  padding  {:width$}  name", "type")?;
    for (member, ty) in entry.declared_members().zip(types) {
        let padding = if member.is_padding() { member.size() } else { 0 };
        let mut meaning = match member.enumeration() {
            Some(enumeration) => format!(" (enum {})", enumeration.name.escape_debug()),
            None => String::new(),
        };
        meaning.extend(member.bit_range().map(|bits| format!(" (from bit {})", bits.start)));
        write!(
            out,
            "  {:6} {:6} {:6} {padding:8}",
            member.offset(),
            member.size(),
            member.natural_align().min(align)
        )?;
        writeln!(
            out,
            "  {ty:width$}  {}{}{meaning}",
            member.name().escape_debug(),
            stored_as(member.name(), member.stored_name())
        )?;
    }
    for (number, variant) in entry.form().variants.iter().enumerate() {
        let fields = variant.fields.and_then(|id| entry.sdna().struct_at(id.into()));
        let fields =
            fields.map(|ty| format!(", with the fields of {}", ty.name().escape_debug())).unwrap_or_default();
        writeln!(
            out,
            "  variant {number}: {}{}{fields}",
            variant.name.escape_debug(),
            stored_as(&variant.name, &variant.stored)
        )?;
    }
    if let Some((members, size)) = catalog.smaller_order(entry) {
        let names: Vec<_> = members.iter().map(|member| member.name().escape_debug().to_string()).collect();
        let saved = entry.size() - size;
        writeln!(out, "  this order saves {saved} bytes of padding, for size {size}: {}", names.join(", "))?;
    }
    Ok(())
}
