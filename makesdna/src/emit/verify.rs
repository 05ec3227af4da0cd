//! `dna_verify.c`: the C compiler checks every size and offset.
//!
//! What Rust headers declare is written out in C, so that C headers which use it compile too.

use std::fmt::Write;

use dna_runtime::internal::Number;

use super::names::{c_name, c_primitive};
use super::{NOTICE, c};
use crate::dna::Generated;
use crate::expr::Layer;
use crate::hash::{HashMap, HashSet};
use crate::layout::{ConstantValue, Leaf, Resolved, StructLayout, push_decimal};
use crate::schema::CName;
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

pub(crate) fn render(dna: &Generated) -> String {
    let lines: usize = dna.layout.stored().map(|(_, layout)| layout.fields.len() + 1).sum();
    let mut out = String::with_capacity(56 * lines + (1 << 14));
    _ = write!(
        out,
        "/* {NOTICE} */\n\n#include <stddef.h>\n#include <stdint.h>\n#include <stdbool.h>\n\n#define DNA_DEPRECATED_ALLOW\n{}",
        dna.defines
    );
    let mut writer = Writer {
        dna,
        out,
        declared: HashSet::default(),
        defined: HashSet::default(),
        by_file: HashMap::default(),
    };
    // Blender's headers include what they need, so there only a Rust struct has to be put in order.
    let needs_order = !dna.rules.is_blender() || dna.schema.headers.iter().any(|header| !header.includable);
    for (index, _) in dna.layout.stored().filter(|_| needs_order) {
        writer.by_file.entry(dna.schema.structs[index].name.span.file).or_default().push(index);
    }
    writer.rust_names();
    dna.schema.headers.iter().for_each(|header| writer.file(header.file));
    writer.checks();
    writer.out
}

impl Writer<'_> {
    fn is_rust(&self, file: FileId) -> bool {
        self.dna.schema.headers.iter().any(|header| header.file == file && !header.includable)
    }

    /// The struct names, constants, enums and aliases of Rust headers.
    fn rust_names(&mut self) {
        let Generated { schema, layout, .. } = self.dna;
        let mut text = String::new();
        for (index, _) in
            layout.stored().filter(|(index, _)| schema.structs[*index].c_name == CName::Undeclared)
        {
            _ = writeln!(text, "typedef struct {0} {0};", c_name(&schema.structs[index].name.text));
        }
        // A C header that has its own constant of a name must not meet Rust's.
        let items = schema.enums.iter().filter(|entry| !entry.scoped).flat_map(|entry| &entry.items);
        let constants =
            schema.constants.iter().filter(|constant| constant.weak).map(|constant| &constant.name.text);
        let in_c: HashSet<_> = constants.chain(items.map(|item| &item.name.text)).collect();
        for (constant, value) in
            schema.constants.iter().zip(&layout.constants).filter(|entry| !in_c.contains(&entry.0.name.text))
        {
            let number = match value {
                Some(ConstantValue::Length(len)) => Number::Int(*len as i128),
                Some(ConstantValue::Stored(Resolved { leaf: Leaf::Primitive(ty), layers }, bytes))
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
        for (entry, placed) in schema.enums.iter().zip(&layout.enums) {
            if let Some(placed) = placed.as_ref().filter(|_| !entry.weak) {
                _ = writeln!(text, "typedef {} {};", c_primitive(placed.storage), c_name(&entry.name.text));
            }
        }
        for (alias, ty) in schema.aliases.iter().zip(&layout.aliases) {
            if let Some(ty) =
                ty.as_ref().filter(|ty| self.is_rust(alias.name.span.file) && self.embedded(ty).is_none())
            {
                _ = writeln!(text, "typedef {};", self.declaration(ty, &alias.name.text));
            }
        }
        self.out += &text;
    }

    fn embedded(&self, ty: &Resolved) -> Option<usize> {
        if let (&Leaf::Struct(index), []) = (&ty.leaf, ty.split().1) { Some(index) } else { None }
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
            self.dna.schema.headers.iter().find(|header| header.file == file && header.includable)
        {
            c::include(self.dna, header, &mut self.out);
        }
    }

    fn structure(&mut self, index: usize) {
        let (entry, Some(layout)) = (&self.dna.schema.structs[index], &self.dna.layout.structs[index]) else {
            return;
        };
        if !self.defined.insert(index) {
            return;
        }
        for inner in layout.fields.iter().filter_map(|field| self.embedded(&field.ty)).collect::<Vec<_>>() {
            match &self.dna.schema.structs[inner] {
                inner_entry if inner_entry.c_name == CName::Undeclared => self.structure(inner),
                // Blender's headers include what they need, and their order is the list's.
                _ if self.dna.rules.is_blender() => {}
                inner_entry => self.file(inner_entry.name.span.file),
            }
        }
        if entry.c_name == CName::Undeclared {
            self.define(index, layout);
        }
    }

    fn define(&mut self, index: usize, layout: &StructLayout) {
        let entry = &self.dna.schema.structs[index];
        let mut text = format!("struct {} {{\n", c_name(&entry.name.text));
        for field in &layout.fields {
            let name = field.member.map_or(&field.stored_name, |at| &entry.members[at].name.text);
            _ = writeln!(text, "  {};", self.declaration(&field.ty, name));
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
            _ => "uint8_t ".into(),
        };
        dimensions.fold(base + &c_name(name), |text, len| format!("{text}[{len}]"))
    }

    fn spelling(&self, index: usize) -> Option<String> {
        let entry = &self.dna.schema.structs[index];
        match &entry.c_name {
            CName::Undeclared => Some(format!("struct {}", c_name(&entry.name.text))),
            CName::Declared { tagged: true, namespace } => {
                Some(format!("struct {namespace}{}", entry.name.text))
            }
            CName::Declared { namespace, .. } => Some(format!("{namespace}{}", entry.name.text)),
            CName::Unnameable => None,
        }
    }

    fn checks(&mut self) {
        self.out += CHECKS;
        for (index, layout) in self.dna.layout.stored() {
            let entry = &self.dna.schema.structs[index];
            // The built-in `ListBase` is defined only if something embeds it.
            let exists = entry.c_name != CName::Undeclared || self.defined.contains(&index);
            let Some(spelling) = self.spelling(index).filter(|_| exists) else { continue };
            _ = writeln!(self.out, "\nDNA_SIZE({spelling}, {});", layout.size);
            let opening = format!("DNA_AT({spelling}, ");
            for field in &layout.fields {
                let Some(name) = field.member.map(|at| &entry.members[at].name.text) else { continue };
                let renamed = (entry.c_name == CName::Undeclared).then(|| c_name(name));
                self.out.extend([&opening, renamed.as_ref().unwrap_or(name)].map(String::as_str));
                self.out += ", ";
                push_decimal(field.offset, &mut self.out);
                self.out += ");\n";
            }
        }
    }
}
