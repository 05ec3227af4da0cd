//! Writes tables back out as a header that generates them again.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use dna_runtime::internal::Number;
use dna_runtime::sdna::{Enum, Member, PointerKind, Primitive, Struct};

use super::Catalog;
use super::values::Tree;
use crate::diagnostic::Error;
use crate::emit::names::{Unique, c_name, c_primitive, rust_type, rust_value};

/// The language of a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A `.rs` header.
    Rust,
    /// A `.h` header. Plain C cannot say defaults, enum items or kinds of pointer, so it has none.
    C,
}

struct Writer<'a> {
    catalog: &'a Catalog,
    language: Language,
    /// The identifier of each type that is mentioned, by stored name.
    types: BTreeMap<&'a str, String>,
    enums: BTreeMap<(&'a str, Primitive), (String, &'a Enum)>,
    out: String,
}

impl Catalog {
    /// A header with the `wanted` structs and all that they embed, or with every struct if none is named.
    pub fn headers(&self, language: Language, wanted: &[&str]) -> Result<String, Error> {
        let named = wanted.iter().map(|name| self.schema.require_struct(name));
        let mut roots =
            named.collect::<Result<Vec<_>, _>>().map_err(|cause| Error::new(cause.to_string()))?;
        if roots.is_empty() {
            roots.extend(self.schema.structs().filter(|entry| entry.size() > 0));
        }
        let (mut structs, mut seen) = (Vec::new(), HashSet::new());
        roots.into_iter().for_each(|root| embedded_first(root, &mut seen, &mut structs));
        if language == Language::Rust {
            structs.sort_by_key(|entry| entry.id());
        }

        let mut writer = Writer {
            catalog: self,
            language,
            types: BTreeMap::new(),
            enums: BTreeMap::new(),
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
        entry.members().filter_map(Member::embedded).for_each(|inner| embedded_first(inner, seen, out));
        out.push(entry);
    }
}

/// The packing with which the native rules give this struct's offsets.
fn packing(entry: Struct<'_>) -> Option<usize> {
    let natural =
        |member: Member<'_>| member.embedded().map_or_else(|| member.natural_align(), Struct::align);
    let widest = entry.members().map(natural).max().unwrap_or(1);
    let end = entry.members().last().map_or(0, |last| last.range().end);
    let fits = |&pack: &usize| {
        end.is_multiple_of(widest.min(pack))
            && entry.members().all(|m| m.offset() % natural(m).min(pack) == 0)
    };
    let needed = [8, 4, 2, 1]
        .into_iter()
        .filter(|&pack| pack <= entry.align().max(1) || widest <= entry.align())
        .find(fits);
    needed.filter(|&pack| pack < widest).or(Some(entry.note().pack.into()).filter(|&pack| pack != 0))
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
        }
        let mut taken = Unique::default();
        let mut identifier = |name: &str| taken.take(if rust { rust_type(name) } else { c_name(name) });
        self.types.extend(structs.iter().map(|entry| (entry.stored_name(), identifier(entry.name()))));
        for member in structs.iter().flat_map(|entry| entry.members()) {
            let stored = member.stored_type_name();
            if let (Some(entry), Some(storage), true) = (member.enumeration(), member.primitive(), rust) {
                self.enums.entry((&entry.name, storage)).or_insert_with(|| (identifier(&entry.name), entry));
            }
            if member.primitive_type().is_some() || stored == "void" || self.types.contains_key(stored) {
                continue;
            }
            let name = identifier(member.type_name());
            _ = match (rust, name.trim_start_matches("r#") == stored) {
                (true, true) => writeln!(self.out, "\n#[dna(skip)]\npub struct {name};"),
                (true, false) => {
                    writeln!(self.out, "\n#[dna(skip, stored_as = {stored:?})]\npub struct {name};")
                }
                (false, true) => writeln!(self.out, "struct {name};"),
                (false, false) => {
                    writeln!(self.out, "struct {name}; /* @stored_as {} */", comment_safe(stored))
                }
            };
            self.types.insert(stored, name);
        }
        for ((_, storage), (name, entry)) in &self.enums {
            _ = writeln!(self.out, "\n#[repr({})]\npub enum {name} {{", storage.rust_name());
            entry
                .items
                .iter()
                .for_each(|(item, value)| _ = writeln!(self.out, "    {} = {value},", rust_value(item)));
            self.out += "}\n";
        }
    }

    fn doc(&mut self, indent: &str, owner: Struct<'_>, member: Option<Member<'_>>) {
        for line in self.catalog.doc(owner, member).into_iter().flat_map(str::lines) {
            _ = writeln!(
                self.out,
                "{}",
                format!("{indent}/// {}", comment_safe(line)).trim_end_matches([' ', '\\'])
            );
        }
    }

    /// Each member with its identifier, and with its stored name if that differs.
    fn members(&self, entry: Struct<'a>) -> Vec<(Member<'a>, String, Option<&'a str>)> {
        let (mut taken, mut stored_names) = (Unique::default(), HashSet::new());
        let members = entry.members().map(|member| {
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

    fn rust_struct(&mut self, entry: Struct<'a>) {
        self.out.push('\n');
        self.doc("", entry, None);
        let name = self.types[entry.stored_name()].clone();
        let repr = packing(entry).map_or(String::new(), |pack| format!(", packed({pack})"));
        let renamed = name.trim_start_matches("r#") != entry.stored_name();
        let stored_as =
            if renamed { format!(", stored_as = {:?}", entry.stored_name()) } else { String::new() };
        _ = writeln!(self.out, "#[repr(C{repr})]\n#[dna(default{stored_as})]\npub struct {name} {{");
        let defaults = entry.default_bytes();
        for (member, name, stored) in
            self.members(entry).into_iter().filter(|member| !member.0.note().generated)
        {
            self.doc("    ", entry, Some(member));
            let bytes = &defaults[member.range()];
            let implied = member.embedded().map_or_else(|| vec![0].into(), Struct::default_bytes);
            let differs = !member.is_pointer()
                && !member.is_padding()
                && bytes.chunks(implied.len()).any(|chunk| *chunk != *implied);
            let default = differs.then(|| {
                format!("default = {}", rust_literal(&Tree::of(member, bytes, entry.sdna().endian())))
            });
            let options: Vec<_> =
                default.into_iter().chain(stored.map(|stored| format!("stored_as = {stored:?}"))).collect();
            if !options.is_empty() {
                _ = writeln!(self.out, "    #[dna({})]", options.join(", "));
            }
            _ = writeln!(self.out, "    pub {name}: {},", self.rust_member_type(member));
        }
        self.out += "}\n";
    }

    fn rust_member_type(&self, member: Member<'_>) -> String {
        let mut dimensions = member.dimensions();
        let mut text = match (member.primitive_type(), member.enumeration(), dimensions.split_last()) {
            (_, _, Some((len, outer))) if member.is_text() => {
                dimensions = outer;
                format!("Text<{len}>")
            }
            (Some(storage), Some(entry), _) => self.enums[&(entry.name.as_str(), storage)].0.clone(),
            _ if member.is_bool() => "bool".into(),
            (Some(Primitive::Char), ..) => "c_char".into(),
            (Some(primitive), ..) => primitive.rust_name().into(),
            _ => self.types.get(member.stored_type_name()).map_or("c_void", String::as_str).into(),
        };
        let mut stars = member.pointer_depth();
        if member.is_function_pointer() {
            let outer = member.declarator().bytes().take_while(|&byte| byte == b'*').count();
            let result = if outer == 0 && text == "c_void" {
                String::new()
            } else {
                format!(" -> {}{text}", "*mut ".repeat(outer))
            };
            (text, stars) = (format!("Option<extern \"C\" fn(){result}>"), stars.saturating_sub(outer + 1));
        }
        for level in 1..=stars {
            let is_array = level > 1 || member.primitive_type().is_some();
            text = match member.pointer_kind().filter(|_| level == stars) {
                Some(PointerKind::One) => format!("Ptr<{text}>"),
                None | Some(PointerKind::Text) if text == "c_char" => "Ptr<str>".into(),
                None if !is_array => format!("Ptr<{text}>"),
                _ => format!("Ptr<[{text}]>"),
            };
        }
        dimensions.iter().rev().fold(text, |inner, len| format!("[{inner}; {len}]"))
    }

    fn c_struct(&mut self, entry: Struct<'a>) {
        let (name, pack) = (self.types[entry.stored_name()].clone(), packing(entry));
        self.out.push('\n');
        pack.inspect(|pack| _ = writeln!(self.out, "#pragma pack(push, {pack})"));
        self.doc("", entry, None);
        if name != entry.stored_name() {
            _ = writeln!(self.out, "/// @stored_as {}", comment_safe(entry.stored_name()));
        }
        _ = writeln!(self.out, "typedef struct {name} {{");
        for (member, name, stored) in self.members(entry) {
            self.doc("  ", entry, Some(member));
            stored.inspect(|stored| _ = writeln!(self.out, "  /// @stored_as {}", comment_safe(stored)));
            let base = match (member.primitive_type(), self.types.get(member.stored_type_name())) {
                _ if member.is_bool() => "bool".into(),
                (Some(primitive), _) => c_primitive(primitive).into(),
                (_, Some(name)) => format!("struct {name}"),
                _ => String::from("void"),
            };
            let prefix: String = member.declarator().chars().take_while(|c| "*(".contains(*c)).collect();
            let dimensions: String = member.dimensions().iter().map(|len| format!("[{len}]")).collect();
            let suffix = if member.is_function_pointer() { ")(void)" } else { "" };
            _ = writeln!(self.out, "  {base} {prefix}{name}{dimensions}{suffix};");
        }
        _ = writeln!(self.out, "}} {name};");
        pack.inspect(|_| self.out += "#pragma pack(pop)\n");
    }
}

/// Text from a file must not be able to end the comment that holds it.
fn comment_safe(text: &str) -> String {
    text.replace("*/", "* /").replace(char::is_control, " ")
}

fn rust_literal(tree: &Tree<'_>) -> String {
    match tree {
        Tree::Number(Number::Int(n), _) => n.to_string(),
        Tree::Number(number, ty) => crate::emit::rust::literal(*number, *ty).to_string().replace(' ', ""),
        Tree::Text(text) => format!("{text:?}"),
        Tree::List(items) => format!("[{}]", items.iter().map(rust_literal).collect::<Vec<_>>().join(", ")),
        Tree::Struct(name, members) => {
            let members: Vec<_> = members
                .iter()
                .map(|(name, value)| format!("{}: {}", rust_value(name), rust_literal(value)))
                .collect();
            format!("{} {{ {} }}", rust_type(name), members.join(", "))
        }
    }
}
