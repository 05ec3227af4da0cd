//! `dna_verify.c`: the C compiler checks every size and offset.
//!
//! What Rust headers declare is written out in C, so that C headers which use it compile too.

use std::fmt::Write;

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::names::c_name;
use super::{NOTICE, c};
use crate::dna::Generated;
use crate::expr::Layer;
use crate::hash::{HashMap, HashSet};
use crate::layout::{ConstantValue, Leaf, Resolved, StructLayout, push_decimal};
use crate::schema::{Naming, Role, ScopeKind, Syntax};
use crate::source::FileId;

const CHECKS: &str = r#"
#if defined(__cplusplus) || defined(_MSC_VER)
#  define DNA_CHECK static_assert
#else
#  define DNA_CHECK _Static_assert
#endif
#define DNA_SIZE(type, size) DNA_CHECK(sizeof(type) == size, "DNA has another size for " #type)
#define DNA_AT(type, member, offset) \
  DNA_CHECK(offsetof(type, member) == offset, "DNA has another offset for " #member " in " #type)
"#;

struct Writer<'a> {
    dna: &'a Generated,
    out: String,
    declared: HashSet<FileId>,
    defined: HashSet<usize>,
    by_file: HashMap<FileId, Vec<usize>>,
}

/// Whether a C header declares a type or a value with such a name.
fn declares(Generated { schema, .. }: &Generated, is_wanted: impl Fn(&str) -> bool) -> bool {
    let enums =
        schema.enums.iter().flat_map(|entry| entry.items.iter().map(|item| &item.name).chain([&entry.name]));
    let mut names = schema
        .aliases
        .iter()
        .map(|alias| &alias.name)
        .chain(enums)
        .chain(schema.constants.iter().map(|c| &c.name));
    names.any(|name| is_wanted(&name.text) && !schema.is_rust(name.span))
}

/// Its name in a C file that includes nothing.
fn c_primitive(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::U8 => "unsigned char",
        Primitive::I8 => "signed char",
        Primitive::U16 => "unsigned short",
        Primitive::U32 => "unsigned int",
        Primitive::U64 => "unsigned long long",
        Primitive::I64 => "long long",
        other => other.name(),
    }
}

pub(crate) fn render(dna: &Generated) -> String {
    let lines: usize = dna.layout.stored().map(|(_, layout)| layout.fields.len() + 1).sum();
    let mut out = String::with_capacity(56 * lines + (1 << 14));
    _ = write!(out, "/* {NOTICE} */\n\n{}#include <stddef.h>\n", dna.defines);
    // A header may count on these without including them, or declare the same names itself.
    if !declares(dna, |name| name.ends_with("_t") && name.trim_start_matches('u').starts_with("int")) {
        out += "#include <stdint.h>\n";
    }
    if !dna.rules.is_blender() && !declares(dna, |name| matches!(name, "bool" | "true" | "false")) {
        out += "#include <stdbool.h>\n";
    }
    out += "\n#define DNA_DEPRECATED_ALLOW\n";
    let mut writer = Writer {
        dna,
        out,
        declared: HashSet::default(),
        defined: HashSet::default(),
        by_file: HashMap::default(),
    };
    // Blender's headers include what they need, so there only a Rust struct has to be put in order.
    let needs_order =
        !dna.rules.is_blender() || dna.schema.headers.iter().any(|header| header.syntax == Syntax::Rust);
    for (index, _) in dna.layout.stored().filter(|_| needs_order) {
        writer.by_file.entry(dna.declaration(index).name.span.file).or_default().push(index);
    }
    writer.rust_names();
    dna.schema.headers.iter().for_each(|header| writer.file(header.file));
    writer.checks();
    writer.out
}

impl Writer<'_> {
    /// The struct names, constants, enums and aliases of Rust headers.
    fn rust_names(&mut self) {
        let Generated { schema, layout, .. } = self.dna;
        let mut text = String::new();
        for (index, _) in
            layout.stored().filter(|(index, _)| self.dna.declaration(*index).syntax == Syntax::Rust)
        {
            _ = writeln!(text, "typedef struct {0} {0};", c_name(&layout.names[index]));
        }
        // A C header that has its own constant of a name must not meet Rust's.
        let items = schema.enums.iter().filter(|entry| !entry.scoped).flat_map(|entry| &entry.items);
        let constants = schema
            .constants
            .iter()
            .filter(|constant| constant.syntax != Syntax::Rust)
            .map(|constant| &constant.name.text);
        let in_c: HashSet<_> = constants.chain(items.map(|item| &item.name.text)).collect();
        for (constant, value) in
            schema.constants.iter().zip(&layout.constants).filter(|entry| !in_c.contains(&entry.0.name.text))
        {
            let number = match value {
                Some(ConstantValue::Length(len)) => Number::Int(*len as i128),
                Some(ConstantValue::Stored(Resolved { leaf: Leaf::Primitive(ty), layers, .. }, bytes))
                    if layers.is_empty() =>
                {
                    ty.read(bytes, self.dna.tables.endian())
                }
                _ => continue,
            };
            if let Number::Int(value @ -0x8000_0000..0x8000_0000) = number {
                _ = writeln!(text, "enum {{ {} = {value} }};", c_name(&constant.name.text));
            }
        }
        for ((entry, placed), name) in schema.enums.iter().zip(&layout.enums).zip(&layout.enum_names) {
            if let Some(placed) = placed.as_ref().filter(|_| entry.syntax == Syntax::Rust) {
                _ = writeln!(text, "typedef {} {};", c_primitive(placed.storage), c_name(name));
            }
        }
        let mut aliases: HashSet<_> = layout.names.iter().chain(&layout.enum_names).collect();
        for (alias, ty) in schema.aliases.iter().zip(&layout.aliases) {
            if let Some(ty) = ty.as_ref().filter(|ty| {
                schema.is_rust(alias.name.span)
                    && !ty.layers.contains(&Layer::Array(0))
                    && aliases.insert(&alias.name.text)
                    && ty.embedded().is_none()
            }) {
                _ = writeln!(text, "typedef {};", self.declaration(ty, &alias.name.text));
            }
        }
        self.out += &text;
    }

    /// Includes or defines all of one header, after whatever it embeds.
    fn file(&mut self, file: FileId) {
        if !self.declared.insert(file) {
            return;
        }
        for index in self.by_file.get(&file).cloned().unwrap_or_default() {
            self.structure(index);
        }
        if let Some(header) =
            self.dna.schema.headers.iter().find(|header| header.file == file && header.syntax != Syntax::Rust)
        {
            c::include(self.dna, header, &mut self.out);
        }
    }

    fn structure(&mut self, index: usize) {
        let (entry, Some(layout)) = (self.dna.declaration(index), &self.dna.layout.structs[index]) else {
            return;
        };
        if !self.defined.insert(index) {
            return;
        }
        for inner in layout.fields.iter().filter_map(|field| field.ty.embedded()).collect::<Vec<_>>() {
            match self.dna.declaration(inner) {
                inner_entry if inner_entry.syntax == Syntax::Rust => self.structure(inner),
                // Blender's headers include what they need, and their order is the list's.
                _ if self.dna.rules.is_blender() => {}
                inner_entry => self.file(inner_entry.name.span.file),
            }
        }
        if entry.syntax == Syntax::Rust && layout.size > 0 {
            self.define(index, layout);
        }
    }

    fn define(&mut self, index: usize, layout: &StructLayout) {
        let mut text = format!("struct {} {{\n", c_name(&self.dna.layout.names[index]));
        // Bytes say nothing of the alignment of what they stand for.
        let is_sealed = layout.fields.iter().any(|field| matches!(field.ty.leaf, Leaf::Sealed { .. }));
        if is_sealed || !layout.parts.is_empty() || !self.dna.declaration(index).placement.align.is_empty() {
            _ = write!(
                text,
                "#ifdef __cplusplus\n  alignas({0})\n#else\n  _Alignas({0})\n#endif\n",
                layout.align
            );
        }
        for field in &layout.fields {
            _ = writeln!(text, "  {};", self.declaration(&field.ty, self.dna.name_of(field)));
        }
        _ = match layout.pack {
            Some(pack) => writeln!(self.out, "#pragma pack(push, {pack})\n{text}}};\n#pragma pack(pop)"),
            None => writeln!(self.out, "{text}}};"),
        };
    }

    /// A declaration with the same size and alignment. Every pointer is a `void *`.
    fn declaration(&self, ty: &Resolved, name: &str) -> String {
        let (dimensions, element) = ty.split();
        let base = match (element.first(), &ty.leaf) {
            (Some(Layer::Pointer(_)), _) => "void *".into(),
            (_, Leaf::Primitive(primitive) | Leaf::Enum(_, primitive)) => {
                format!("{} ", c_primitive(*primitive))
            }
            (_, Leaf::Struct(index)) => self.spelling(*index).unwrap_or_default() + " ",
            _ => "unsigned char ".into(),
        };
        let bytes =
            if let (&Leaf::Sealed { size, .. }, []) = (&ty.leaf, element) { Some(size.into()) } else { None };
        dimensions.chain(bytes).fold(base + &c_name(name), |text, len| format!("{text}[{len}]"))
    }

    fn spelling(&self, index: usize) -> Option<String> {
        let entry = self.dna.declaration(index);
        if entry.syntax == Syntax::Rust {
            return Some(format!("struct {}", c_name(&self.dna.layout.names[index])));
        }
        let mut path = entry.name.text.clone();
        for scope in self.dna.schema.outwards(entry.scope).filter(|_| entry.syntax == Syntax::Cxx) {
            if let ScopeKind::Struct(outer) = self.dna.schema.scope(scope).kind {
                let outer = Some(&self.dna.schema.structs[outer])
                    .filter(|outer| matches!(outer.naming, Naming::Own | Naming::Typedef))?;
                path = format!("{}::{path}", outer.name.text);
            }
        }
        match entry.naming {
            Naming::Own => {
                Some(format!("{} {}{path}", if entry.is_union { "union" } else { "struct" }, entry.namespace))
            }
            Naming::Typedef => Some(format!("{}{path}", entry.namespace)),
            Naming::MadeUp | Naming::Anonymous => None,
        }
    }

    fn checks(&mut self) {
        self.out += CHECKS;
        for (index, layout) in self.dna.layout.stored() {
            let entry = self.dna.declaration(index);
            // The built-in `ListBase` is defined only if something embeds it.
            let exists = entry.syntax != Syntax::Rust || (self.defined.contains(&index) && layout.size > 0);
            let Some(spelling) = self.spelling(index).filter(|_| exists) else { continue };
            _ = writeln!(self.out, "\nDNA_SIZE({spelling}, {});", layout.size);
            let opening = format!("DNA_AT({spelling}, ");
            // `offsetof` takes no bit-field and no base, and a Rust struct has only its fields here.
            let parts =
                layout.parts.iter().filter(|part| part.bits.is_none() && entry.syntax != Syntax::Rust);
            for field in layout.fields.iter().chain(parts) {
                let member = field
                    .member
                    .map(|id| self.dna.schema.member(id))
                    .filter(|member| member.role == Role::Plain);
                let is_hidden =
                    field.member.is_some_and(|id| self.dna.schema.structs[id.owner as usize].has_private);
                let member = member.filter(|_| !is_hidden);
                let Some(name) = member.map(|member| &member.name.text) else { continue };
                let renamed = (entry.syntax == Syntax::Rust).then(|| c_name(name));
                self.out.extend([&opening, renamed.as_ref().unwrap_or(name)].map(String::as_str));
                self.out += ", ";
                push_decimal(field.offset, &mut self.out);
                self.out += ");\n";
            }
        }
    }
}
