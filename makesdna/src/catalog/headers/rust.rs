//! A schema as a Rust header.

use std::fmt::Write;

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::{Member, PointerKind, Primitive, Struct};

use super::{Writer, differing_default, packing, widest};
use crate::catalog::values::Tree;
use crate::diagnostic::Fault;
use crate::emit::names::{rust_type, rust_value};

/// Refuses a struct that Rust cannot declare.
pub(super) fn check(entry: Struct<'_>) -> Result<(), Fault> {
    let lack = entry.declared_members().find_map(|member| match member.sealed().map(|sealed| sealed.kind) {
        _ if member.bit_range().is_some() => Some("bit-fields"),
        _ if member.note().in_union && (!entry.is_union() || member.offset() > 0) => {
            Some("anonymous members")
        }
        Some(SealedKind::I128 | SealedKind::U128) | None => None,
        Some(kind) => Some(kind.name()),
    });
    let is_both = packing(entry).is_some_and(|pack| entry.align() > widest(entry).min(pack));
    lack.or(is_both.then_some("struct that is both packed and aligned")).map_or(Ok(()), |lack| {
        let fault =
            Fault::new(None, format!("`{}` cannot be written in Rust, which has no {lack}", entry.name()));
        Err(fault.help("write it with `--lang c`: C and Rust headers can be listed together"))
    })
}

impl<'a> Writer<'a> {
    pub(super) fn rust_enums(&mut self) {
        for ((_, storage), (name, entry)) in &self.enums {
            _ = writeln!(self.out, "\n#[repr({})]\npub enum {name} {{", storage.rust_name());
            entry
                .items
                .iter()
                .for_each(|(item, value)| _ = writeln!(self.out, "    {} = {value},", rust_value(item)));
            self.out += "}\n";
        }
    }

    pub(super) fn rust_struct(&mut self, entry: Struct<'a>) {
        self.out.push('\n');
        self.doc("", entry, None);
        let name = self.types[entry.stored_name()].clone();
        let repr = match packing(entry) {
            Some(pack) => format!(", packed({pack})"),
            None if entry.align() > widest(entry) => format!(", align({})", entry.align()),
            None => String::new(),
        };
        let keyword = super::c::keyword(entry);
        let renamed = name.trim_start_matches("r#") != entry.stored_name();
        let stored_as =
            if renamed { format!(", stored_as = {:?}", entry.stored_name()) } else { String::new() };
        _ = writeln!(self.out, "#[repr(C{repr})]\n#[dna(default{stored_as})]\npub {keyword} {name} {{");
        let mut end = 0_usize;
        for (member, name, stored) in
            self.members(entry).into_iter().filter(|member| !member.0.note().generated)
        {
            // A member that C aligned further than its type needs the gap spelled out.
            if end.next_multiple_of(super::natural(member).min(entry.align())) < member.offset() {
                self.gaps += 1;
                _ = writeln!(self.out, "    pub _pad_gap{}: [u8; {}],", self.gaps, member.offset() - end);
            }
            end = member.range().end;
            self.doc("    ", entry, Some(member));
            let default =
                differing_default(entry, member).map(|tree| format!("default = {}", rust_literal(&tree)));
            let options: Vec<_> =
                default.into_iter().chain(stored.map(|stored| format!("stored_as = {stored:?}"))).collect();
            if !options.is_empty() {
                _ = writeln!(self.out, "    #[dna({})]", options.join(", "));
            }
            _ = writeln!(self.out, "    pub {name}: {},", self.rust_member_type(member));
        }
        // An empty C++ struct still has a byte. The members give the size, since a 2.47 file overstates one.
        let size = entry.members().map(|member| member.range().end).max().unwrap_or(0);
        if !entry.is_union() && end.next_multiple_of(entry.align().max(1)) < size {
            self.gaps += 1;
            _ = writeln!(self.out, "    pub _pad_gap{}: [u8; {}],", self.gaps, size - end);
        }
        self.out += "}\n";
    }

    fn rust_member_type(&self, member: Member<'_>) -> String {
        let mut dimensions = member.dimensions();
        let mut text = match (member.primitive_type(), member.enumeration(), dimensions.split_last()) {
            (_, _, Some((_, outer))) if member.sealed().is_some() => {
                dimensions = outer;
                if member.sealed().is_some_and(|sealed| sealed.kind == SealedKind::I128) {
                    "i128"
                } else {
                    "u128"
                }
                .into()
            }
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
}

fn rust_literal(tree: &Tree<'_>) -> String {
    match tree {
        Tree::Number(number, ty) => crate::emit::rust::literal(*number, *ty),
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
