//! Makes any stored name into an identifier.

use dna_runtime::sdna::Primitive;

use crate::hash::HashSet;

const RUST_KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else",
    "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro",
    "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait",
    "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

const C_KEYWORDS: &[&str] = &[
    "alignas",
    "auto",
    "bool",
    "break",
    "case",
    "char",
    "const",
    "constexpr",
    "continue",
    "default",
    "do",
    "double",
    "else",
    "enum",
    "extern",
    "false",
    "float",
    "for",
    "goto",
    "if",
    "inline",
    "int",
    "linux",
    "long",
    "mutable",
    "register",
    "restrict",
    "return",
    "short",
    "signed",
    "sizeof",
    "static",
    "struct",
    "switch",
    "true",
    "typedef",
    "typeof",
    "union",
    "unix",
    "unsigned",
    "void",
    "volatile",
    "while",
    "int8_t",
    "uint8_t",
    "int16_t",
    "uint16_t",
    "int32_t",
    "uint32_t",
    "int64_t",
    "uint64_t",
    "size_t",
];

fn plain(name: &str) -> String {
    let valid = name.is_ascii() || syn::parse_str::<syn::Ident>(name).is_ok();
    let keep = |c: char| c.is_ascii_alphanumeric() || (valid && !c.is_ascii());
    let mut text: String = name.replace("::", "_").chars().map(|c| if keep(c) { c } else { '_' }).collect();
    if text.is_empty() || text.starts_with(|c: char| c.is_ascii_digit()) {
        text.insert(0, '_');
    }
    text
}

/// A member, constant or enum item in Rust.
pub(crate) fn rust_value(name: &str) -> String {
    match plain(name) {
        name if matches!(&*name, "self" | "Self" | "super" | "crate" | "_") => name + "_",
        name if RUST_KEYWORDS.contains(&&*name) => format!("r#{name}"),
        name => name,
    }
}

/// A type in Rust. It must not hide a primitive.
pub(crate) fn rust_type(name: &str) -> String {
    let is_primitive = Primitive::from_rust_name(name).is_some()
        || matches!(name, "bool" | "char" | "str" | "usize" | "isize" | "u128" | "i128");
    if is_primitive { format!("{name}_") } else { rust_value(name) }
}

pub(crate) fn c_name(name: &str) -> String {
    let name = plain(name);
    if C_KEYWORDS.contains(&&*name) { name + "_" } else { name }
}

/// Hands out identifiers, and lengthens one that is already taken.
#[derive(Default)]
pub(crate) struct Unique(HashSet<String>);

impl Unique {
    pub fn take(&mut self, mut name: String) -> String {
        if self.0.contains(&name) {
            name = format!("{}_{}", name.trim_start_matches("r#"), self.0.len());
        }
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}
