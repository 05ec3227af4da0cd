//! Writes tables back out as a header that generates them again.

mod c;
mod rust;

use crate::emit::is_fit_for_text;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use dna_runtime::sdna::{Enum, Member, Primitive, Struct};

use super::Catalog;
use super::values::{Tree, View, declared};
use crate::diagnostic::Error;
use crate::emit::names::{Unique, c_name, rust_type, rust_value};

/// A member, its identifier, and its stored name if that differs.
type Named<'a> = (Member<'a>, String, Option<&'a str>);

/// The language of a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A `.rs` header.
    Rust,
    /// A `.h` header. It keeps enums and defaults for makesdna, but cannot say kinds of pointer.
    C,
}

struct Writer<'a> {
    catalog: &'a Catalog,
    language: Language,
    /// The identifier of each type that is mentioned, by stored name.
    types: BTreeMap<&'a str, String>,
    enums: BTreeMap<(&'a str, Primitive), (String, &'a Enum)>,
    /// How many gaps have been given a name.
    gaps: usize,
    out: String,
}

impl Catalog {
    /// A header with the `wanted` structs and all that they embed, or with every struct if none is named.
    pub fn headers(&self, language: Language, wanted: &[&str]) -> Result<String, Error> {
        let named = wanted.iter().map(|name| self.schema.require_struct(name));
        let mut roots =
            named.collect::<Result<Vec<_>, _>>().map_err(|cause| Error::new(cause.to_string()))?;
        if roots.is_empty() {
            roots.extend(self.schema.structs().filter(|entry| entry.size() > 0 || entry.note().align > 0));
        }
        let (mut structs, mut seen) = (Vec::new(), HashSet::new());
        roots.into_iter().for_each(|root| embedded_first(root, &mut seen, &mut structs));
        if language == Language::Rust {
            structs.sort_by_key(|entry| entry.id());
            structs.iter().copied().try_for_each(rust::check)?;
        }

        for (entry, member) in
            structs.iter().flat_map(|&entry| entry.declared_members().map(move |member| (entry, member)))
        {
            if has_own_default(entry, member) && !is_fit_for_text(member) {
                return Err(Error::new(format!(
                    "the default of `{}.{}` has too many structs in each other to be written out",
                    entry.name(),
                    member.name()
                )));
            }
        }

        let mut writer = Writer {
            catalog: self,
            language,
            types: BTreeMap::new(),
            enums: BTreeMap::new(),
            gaps: 0,
            out: String::new(),
        };
        writer.declare(&structs);
        for entry in structs {
            match language {
                Language::Rust => writer.rust_struct(entry),
                Language::C => writer.c_struct(entry),
            }
        }
        Ok(writer.out)
    }
}

fn embedded_first<'a>(entry: Struct<'a>, seen: &mut HashSet<usize>, out: &mut Vec<Struct<'a>>) {
    if seen.insert(entry.id().index()) {
        entry
            .declared_members()
            .filter_map(Member::embedded)
            .for_each(|inner| embedded_first(inner, seen, out));
        out.push(entry);
    }
}

/// The alignment of a member's type in a header.
fn natural(member: Member<'_>) -> usize {
    match (member.embedded(), member.sealed()) {
        (Some(inner), _) => inner.align(),
        (_, Some(_)) => member.dimensions().last().map_or(1, |bytes| 1 << bytes.trailing_zeros()),
        _ => member.natural_align(),
    }
}

fn widest(entry: Struct<'_>) -> usize {
    entry.declared_members().map(natural).max().unwrap_or(1)
}

/// The packing with which the native rules give this struct's offsets.
fn packing(entry: Struct<'_>) -> Option<usize> {
    let (widest, end) = (widest(entry), entry.members().last().map_or(0, |last| last.range().end));
    let whole = entry.declared_members().filter(|member| member.bit_range().is_none());
    let fits = |&pack: &usize| {
        end.is_multiple_of(widest.min(pack))
            && whole.clone().all(|m| m.offset() % natural(m).min(pack) == 0)
            && entry.members().filter(|holder| holder.holds_arms()).all(|holder| {
                let arms = entry.parts().filter(|arm| holder.range().contains(&arm.offset()));
                (holder.offset() | holder.size()) % arms.map(natural).max().unwrap_or(1).min(pack) == 0
            })
    };
    let needed = [16, 8, 4, 2, 1]
        .into_iter()
        .filter(|&pack| pack <= entry.align().max(1) || widest <= entry.align())
        .find(fits);
    // Under any packing a bit-field may cross a boundary of its type.
    let crosses = |field: Member<'_>| {
        field
            .bit_range()
            .is_some_and(|bits| bits.start / 8 / natural(field) != (bits.end - 1) / 8 / natural(field))
    };
    let declared = Some(entry.note().pack.into()).filter(|&pack| pack != 0);
    needed.filter(|&pack| pack < widest.min(16) || entry.parts().any(crosses)).or(declared)
}

/// The default of a member, unless it is what its type gives anyway.
fn differing_default<'a>(entry: Struct<'a>, member: Member<'a>) -> Option<Tree<'a>> {
    let (bytes, has_own) = (default_of(entry, member), has_own_default(entry, member));
    let is_needed =
        || !member.note().in_union || declared(entry).iter().any(|arm| arm.name() == member.name());
    let tree =
        (has_own && is_needed()).then(|| Tree::of(member, bytes, entry.sdna().endian(), View::Declared));
    tree.filter(|tree| {
        member.bit_range().is_none() || !matches!(tree, Tree::Number(number, _) if number.to_f64() == 0.0)
    })
}

fn default_of<'a>(entry: Struct<'a>, member: Member<'_>) -> &'a [u8] {
    static ZEROS: [u8; u16::MAX as usize] = [0; u16::MAX as usize];
    &entry.note().default.as_deref().unwrap_or(&ZEROS)[member.range()]
}

fn has_own_default(entry: Struct<'_>, member: Member<'_>) -> bool {
    let implied = member.embedded().and_then(|inner| inner.note().default.as_deref()).unwrap_or(&[0]);
    !member.is_pointer()
        && !member.is_padding()
        && default_of(entry, member).chunks(implied.len()).any(|chunk| chunk != implied)
}

impl<'a> Writer<'a> {
    /// Names every type, and declares those that are only pointed to.
    fn declare(&mut self, structs: &[Struct<'a>]) {
        let rust = self.language == Language::Rust;
        let sdna = self.catalog.schema();
        _ = writeln!(
            self.out,
            "// Written by `makesdna headers` from tables with {}-byte pointers.",
            sdna.pointer_len()
        );
        if !rust {
            self.out += "#pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n\n";
            let has_default = |&entry: &Struct<'_>| {
                entry.declared_members().any(|member| differing_default(entry, member).is_some())
            };
            self.out += if structs.iter().any(has_default) { c::DEFAULT_MACRO } else { "" };
        }
        let mut taken = Unique::default();
        let mut identifier = |name: &str| taken.take(if rust { rust_type(name) } else { c_name(name) });
        self.types.extend(structs.iter().map(|entry| (entry.stored_name(), identifier(entry.name()))));
        for member in structs.iter().flat_map(|entry| entry.declared_members()) {
            let stored = member.stored_type_name();
            if let (Some(entry), Some(storage)) = (member.enumeration(), member.primitive()) {
                self.enums.entry((&entry.name, storage)).or_insert_with(|| (identifier(&entry.name), entry));
            }
            if member.primitive_type().is_some() || stored == "void" || self.types.contains_key(stored) {
                continue;
            }
            let name = identifier(member.type_name());
            let keyword = member.struct_type().map_or("struct", c::keyword);
            _ = match (rust, name.trim_start_matches("r#") == stored) {
                (true, true) => writeln!(self.out, "\n#[dna(skip)]\npub struct {name};"),
                (true, false) => {
                    writeln!(self.out, "\n#[dna(skip, stored_as = {stored:?})]\npub struct {name};")
                }
                (false, true) => writeln!(self.out, "{keyword} {name};"),
                (false, false) => {
                    writeln!(self.out, "{keyword} {name}; /* @stored_as {} */", comment_safe(stored))
                }
            };
            self.types.insert(stored, name);
        }
        if rust { self.rust_enums() } else { self.c_enums(&mut taken) }
    }

    fn doc(&mut self, indent: &str, owner: Struct<'_>, member: Option<Member<'_>>) {
        for line in self.catalog.doc(owner, member).into_iter().flat_map(str::lines) {
            _ = writeln!(self.out, "{}", format!("{indent}/// {}", comment_safe(line)).trim_end());
        }
    }

    fn members(&self, entry: Struct<'a>) -> Vec<Named<'a>> {
        let (mut taken, mut stored_names) = (Unique::default(), HashSet::new());
        let members = entry.declared_members().map(|member| {
            let name = taken.take(if self.language == Language::Rust {
                rust_value(member.name())
            } else {
                c_name(member.name())
            });
            // No header can store one name twice, so a repeated one keeps its new identifier.
            let is_first = stored_names.insert(member.stored_name());
            let stored = Some(member.stored_name())
                .filter(|stored| is_first && name.trim_start_matches("r#") != *stored);
            (member, name, stored)
        });
        members.collect()
    }
}

/// Text from a file must not end the comment that holds it, nor join the next line to it by a backslash or its trigraph.
fn comment_safe(text: &str) -> String {
    let text =
        text.replace(['\t', '\n'], " ").replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /");
    dna_runtime::internal::printable(&text)
        .trim_end_matches(|letter: char| letter == '\\' || letter.is_whitespace())
        .into()
}
