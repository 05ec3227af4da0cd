//! Reads a Blender tree's version and include list from its `source/blender/makesdna` folder.

use std::path::Path;

use super::Entry;
use crate::lexer::{Kind, tokenize};
use crate::rules::Release;
use crate::source::{Sources, Span, read_text};

fn read_first(folder: &Path, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| read_text(folder.join(name)).ok())
}

pub(super) fn release(folder: &Path, sources: &mut Sources) -> Option<Release> {
    let version = ["BKE_blender_version.h", "BKE_blender.h"].iter().find_map(|name| {
        let path = folder.join("../blenkernel").join(name);
        let text = read_text(&path).ok()?;
        sources.watched.push(path);
        text.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["#define", "BLENDER_VERSION", number, ..] => number.parse().ok(),
            _ => None,
        })
    })?;
    let mut release = Release::of(version);
    // Types arrived between releases, so the generator's own source outranks the version number.
    let generator = read_first(folder, &["intern/makesdna.c", "intern/makesdna.cc"]).unwrap_or_default();
    if generator.contains("add_type(\"uchar\"") {
        release.has_int64 = generator.contains("add_type(\"int64_t\"");
        release.has_int8 = generator.contains("add_type(\"int8_t\"");
        release.has_raw_data = generator.contains("add_type(\"raw_data\"");
    }
    if generator.contains("Align pointer error") {
        release.checks_both_sizes = generator.contains("\"32 bit\"");
        release.checks_struct_ends = generator.contains("max_align_32");
        release.checks_names =
            generator.contains("is_name_legal") || folder.join("intern/dna_parse.cc").is_file();
        release.has_member_defaults = generator.contains("DNA_member_default_table");
    }
    let utilities = read_first(folder, &["intern/dna_utils.c", "intern/dna_utils.cc"]);
    release.maps_stdint |= utilities.is_some_and(|text| text.contains("\"uint8_t\""));
    release.maps_cxx_types |= folder.join("intern/dna_parse.cc").is_file();
    Some(release)
}

/// The tree's headers, or `None` if `folder` is not part of a tree.
pub(super) fn include_list(folder: &Path, sources: &mut Sources) -> Option<Vec<Entry>> {
    let from_array = ["intern/makesdna.c", "intern/makesdna.cc"]
        .iter()
        .find_map(|name| array_entries(folder, &folder.join(name), sources));
    from_array.or_else(|| {
        let lists = ["../CMakeLists.txt", "CMakeLists.txt", "intern/CMakeLists.txt"];
        lists.iter().find_map(|name| cmake_entries(folder, &folder.join(name), sources))
    })
}

/// The strings of `includefiles[] = { ... }`, where that spells the names out.
fn array_entries(folder: &Path, path: &Path, sources: &mut Sources) -> Option<Vec<Entry>> {
    let file = path.is_file().then(|| sources.load(path).ok())??;
    let text = &sources.file(file).text;
    let start = text.find("includefiles[] =")?;
    let tokens = tokenize(&text[start..start + text[start..].find("};")?], file).tokens;
    if tokens.iter().any(|token| token.text == "include") {
        return None;
    }
    let names = tokens.iter().filter(|token| token.kind == Kind::Text && token.text.len() > 2);
    let entries = names.map(|token| {
        let span = Span::new(file, start + token.span.range().start..start + token.span.range().end);
        Entry::in_folder(folder, token.text.trim_matches('"'), Some(span))
    });
    Some(entries.collect::<Vec<_>>()).filter(|entries| !entries.is_empty())
}

/// The file names in `set(SRC_DNA_INC ...)`.
fn cmake_entries(folder: &Path, path: &Path, sources: &mut Sources) -> Option<Vec<Entry>> {
    const OPENING: &str = "set(SRC_DNA_INC";
    // Looked at before it is loaded, so that an unrelated project's CMake file is not watched.
    read_text(path).ok().filter(|text| text.contains(OPENING))?;
    let file = sources.load(path).ok()?;
    let text = &sources.file(file).text;
    let mut entries = Vec::new();
    for line in text[text.find(OPENING)? + OPENING.len()..].lines() {
        let code = line.split('#').next().unwrap_or_default();
        for word in code.split(')').next().unwrap_or_default().split_whitespace() {
            let name = word.trim_matches('"').rsplit('/').next().unwrap_or(word);
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            entries.push(Entry::in_folder(folder, name, Some(Span::new(file, start..start + name.len()))));
        }
        if code.contains(')') {
            break;
        }
    }
    Some(entries)
}
