//! makesrna: reads the files of a process list, and checks each property against the DNA.

mod constants;
pub(crate) mod emit;
mod functions;
mod model;
mod numbers;
mod options;
mod property;
mod structs;

use std::path::{Path, PathBuf};

use quote::ToTokens;

use crate::diagnostic::Fault;
use crate::input::{Entry, rows};
use crate::layout::Layout;
use crate::scan::rust::File;
use crate::schema::Schema;
use crate::source::Sources;
pub(crate) use model::Rna;
use model::{Module, Struct};

/// The DNA that definitions are checked against, and the RNA so far.
struct Checker<'a> {
    schema: &'a Schema,
    layout: &'a Layout,
    sources: &'a Sources,
    endian: dna_runtime::Endian,
    faults: &'a mut Vec<Fault>,
    structs: Vec<Struct>,
    /// The DNA struct that `Self` stands for, inside an `impl`.
    impl_owner: Option<usize>,
}

/// One file of a row, parsed.
struct Parsed {
    file: File,
    module: usize,
    is_api: bool,
    items: Vec<syn::Item>,
}

/// A row is a definition file, then perhaps an API file. Names may have spaces, so a cell ends with `.rs`.
fn cells(line: &str) -> Vec<&str> {
    let is_boundary = |c: char| c.is_whitespace() || "\"',;".contains(c);
    let ends =
        line.match_indices(".rs").map(|(at, _)| at + 3).filter(|&end| line[end..].starts_with(is_boundary));
    let mut start = 0;
    ends.chain([line.len()]).map(|end| &line[std::mem::replace(&mut start, end)..end]).collect()
}

fn parse_list(
    path: &Path,
    sources: &mut Sources,
    modules: &mut Vec<Module>,
    faults: &mut Vec<Fault>,
) -> Vec<Parsed> {
    let mut parsed = Vec::new();
    for row in rows(path, sources, cells).map_err(|fault| faults.push(fault)).unwrap_or_default() {
        if let Some(Entry { span, .. }) = row.get(2) {
            faults.push(
                Fault::new(*span, "a row has at most two files")
                    .help("name a definition file, and then its API file"),
            );
        }
        for (position, entry) in row.iter().take(2).enumerate() {
            let Ok(file) = sources
                .load(&entry.path)
                .map(File::new)
                .map_err(|cause| faults.push(entry.unreadable(cause)))
            else {
                continue;
            };
            let mut items = Vec::new();
            file.for_each_item(sources, |item| {
                item.map_or_else(|fault| faults.push(fault), |item| items.push(item))
            });
            parsed.push(Parsed { file, module: modules.len(), is_api: position == 1, items });
        }
        let name = row[0].path.file_stem().unwrap_or_default().to_string_lossy().into();
        modules.push(Module { name, code: String::new(), api_code: String::new() });
    }
    parsed
}

pub(crate) fn scan(
    lists: &[PathBuf],
    schema: &Schema,
    layout: &Layout,
    endian: dna_runtime::Endian,
    sources: &mut Sources,
    faults: &mut Vec<Fault>,
) -> Rna {
    let mut modules = Vec::new();
    let mut files: Vec<_> =
        lists.iter().flat_map(|list| parse_list(list, sources, &mut modules, faults)).collect();
    let mut checker =
        Checker { schema, layout, sources, endian, faults, structs: Vec::new(), impl_owner: None };

    // Every struct gets its name first, since properties refer to structs of any row.
    let mut definitions = Vec::new();
    for parsed in files.iter().filter(|parsed| !parsed.is_api) {
        for item in &parsed.items {
            if let syn::Item::Struct(item) = item {
                definitions.extend(
                    checker.declare(parsed.file, parsed.module, item).map(|index| (index, parsed.file, item)),
                );
            }
        }
    }
    definitions.into_iter().for_each(|(index, file, item)| checker.define(index, file, item));

    for parsed in &mut files {
        for item in &mut parsed.items {
            match item {
                syn::Item::Struct(_) if !parsed.is_api => continue,
                syn::Item::Impl(block) if parsed.is_api && block.trait_.is_none() => {
                    checker.functions(parsed.file, block)
                }
                syn::Item::Fn(function)
                    if parsed.is_api && matches!(function.vis, syn::Visibility::Public(_)) =>
                {
                    checker.faults.push(
                        parsed
                            .file
                            .fault(
                                &function.sig.ident,
                                "this function belongs to no struct, so no path can call it",
                            )
                            .help("move it into `impl Struct { ... }`, or remove `pub`"),
                    )
                }
                _ => {}
            }
            let Module { code, api_code, .. } = &mut modules[parsed.module];
            *if parsed.is_api { api_code } else { code } += &format!("{} ", item.to_token_stream());
        }
    }
    checker.inherit();
    Rna { modules, structs: checker.structs }
}
