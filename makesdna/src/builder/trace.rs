//! The debugSDNA trace. Levels 1 and 2 have the lines that Blender's generator prints.

use std::collections::HashMap;
use std::fmt::{Result, Write};

use dna_runtime::Sdna;

use crate::input::Renames;
use crate::layout::{Field, FieldRole, Layout};
use crate::schema::{Schema, Struct};
use crate::source::{FileId, Sources, Span};

pub(crate) struct Trace<'a> {
    pub level: u8,
    pub sources: &'a Sources,
    pub schema: &'a Schema,
    pub layout: &'a Layout,
    pub renames: &'a Renames,
    /// Some structs were asked for, and no other is shown.
    pub is_narrowed: bool,
}

#[derive(Clone, Copy)]
enum Event {
    Struct(usize),
    PassedOver(Span, &'static str),
}

impl Trace<'_> {
    /// `sdna` is absent after an error, and so are the tables.
    pub fn render(&self, sdna: Option<&Sdna>) -> String {
        let mut out = String::new();
        if self.level > 0 {
            // Writing to a `String` cannot fail.
            _ = self
                .headers(&mut out)
                .and(sdna.filter(|_| self.level >= 2).map_or(Ok(()), |sdna| tables(sdna, &mut out)));
        }
        out
    }

    fn headers(&self, out: &mut String) -> Result {
        writeln!(out, "Running makesdna at debug level {}", self.level)?;
        let declared =
            (0..self.layout.structs.len()).map(|at| (at, self.layout.declaration(at, self.schema)));
        let is_shown = |&(at, entry): &(usize, &Struct)| {
            self.layout.structs[at].is_some()
                || (self.is_near(entry.name.span)
                    && entry.parameters.is_empty()
                    && !entry.name.text.is_empty())
        };
        let structs = declared.filter(is_shown).map(|(at, entry)| (entry.name.span, Event::Struct(at)));
        let passed = self
            .schema
            .passed_over
            .iter()
            .chain(&self.layout.passed_over)
            .filter(|passed| self.is_near(passed.0));
        let passed = passed.map(|&(span, why)| (span, Event::PassedOver(span, why)));
        let mut events: HashMap<FileId, Vec<_>> = HashMap::new();
        for (span, event) in structs.filter(|_| self.level >= 2).chain(passed.filter(|_| self.level >= 4)) {
            events.entry(span.file).or_default().push((span.start, event));
        }
        let listed =
            self.schema.headers.iter().map(|header| (header.name.clone(), events.remove(&header.file)));
        let mut files: Vec<_> = listed.collect();
        let mut others: Vec<_> = events.into_iter().collect();
        others.sort_by_key(|other| other.0);
        let path = |file| self.sources.file(file).path.display();
        files.extend(others.into_iter().map(|(file, events)| {
            let how = if self.schema.listed.contains_key(&file) { "a module" } else { "not listed" };
            (format!("{} ({how})", path(file)), Some(events))
        }));
        for (name, events) in files {
            writeln!(out, "\t|-- Converting {name}")?;
            let mut events = events.unwrap_or_default();
            events.sort_by_key(|event| event.0);
            for (_, event) in events {
                match event {
                    Event::Struct(index) => self.structure(index, out)?,
                    Event::PassedOver(span, why) => self.passed_over(span, why, out)?,
                }
            }
        }
        Ok(())
    }

    /// Whether what is passed over there is worth a line.
    fn is_near(&self, span: Span) -> bool {
        !self.is_narrowed && !self.schema.distant.contains(&span.file)
    }

    /// From level 3 on, a line ends with its place.
    fn place(&self, span: Span) -> String {
        if self.level >= 3 { format!(" at {}", self.sources.place(span)) } else { String::new() }
    }

    fn passed_over(&self, span: Span, why: &str, out: &mut String) -> Result {
        let text = self.sources.text(span).lines().next().unwrap_or("");
        writeln!(out, "\t|\t|-- passed over `{text}`{}: {why}", self.place(span))
    }

    fn structure(&self, index: usize, out: &mut String) -> Result {
        let (entry, member) = (self.layout.declaration(index, self.schema), |field: &Field| {
            field.member.map(|id| self.schema.member(id))
        });
        let Some(layout) = &self.layout.structs[index] else {
            let why = if self.schema.is_listed(entry.name.span) {
                "it has an error"
            } else {
                "it is outside the list, and embedded nowhere"
            };
            return if self.level >= 4 { self.passed_over(entry.name.span, why, out) } else { Ok(()) };
        };
        writeln!(out, "\t|\t|-- detected struct {}{}", layout.stored_name, self.place(entry.name.span))?;
        let mut fields: Vec<_> = layout.fields.iter().chain(&layout.parts).collect();
        fields.sort_by_key(|field| field.offset);
        let declared: Vec<_> = fields.iter().filter_map(|&field| Some((field, member(field)?))).collect();
        for declaration in declared.chunk_by(|_, next| next.1.continues) {
            write!(
                out,
                "\t|\t|\tfound type {} (",
                self.layout.stored_type(&declaration[0].0.ty.leaf, self.renames)
            )?;
            for (position, (field, _)) in declaration.iter().enumerate() {
                field.ty.write_declarator(&field.stored_name, out);
                out.push_str(if position + 1 < declaration.len() { " ||" } else { " |)" });
            }
            writeln!(out, "{}", self.place(declaration[0].1.name.span))?;
        }
        if self.level >= 3 {
            for field in fields {
                write!(
                    out,
                    "\t|\t|\t\toffset {:5} size {:5} {}",
                    field.offset, field.size, field.stored_name
                )?;
                field.bits.map_or(Ok(()), |bits| write!(out, " ({} bits after {})", bits.len, bits.skip))?;
                match (member(field), field.role) {
                    (Some(member), _) => writeln!(out, "{}", self.place(member.name.span)),
                    (_, FieldRole::Bits) => writeln!(out, " (holds bit-fields)"),
                    (_, FieldRole::Union) => writeln!(out, " (holds a union)"),
                    _ => writeln!(out, " (added padding)"),
                }?;
            }
            writeln!(out, "\t|\t|\t\ttotal size {}, aligned to {}", layout.size, layout.align)?;
        }
        Ok(())
    }
}

fn tables(sdna: &Sdna, out: &mut String) -> Result {
    let (names, types, structs) = (sdna.names(), sdna.types(), sdna.structs());
    writeln!(out, "names_len {} types_len {} structs_len {}", names.len(), types.len(), structs.len())?;
    names.clone().try_for_each(|name| writeln!(out, " {name}"))?;
    writeln!(out)?;
    types.zip(sdna.type_lengths()).try_for_each(|(name, size)| writeln!(out, " {name} {size}"))?;
    writeln!(out)?;
    for entry in structs {
        writeln!(
            out,
            " struct {} elems: {} size: {}",
            entry.stored_name(),
            entry.members().len(),
            entry.size()
        )?;
        entry.members().try_for_each(|member| {
            writeln!(out, "   {} {}", member.stored_type_name(), member.declarator())
        })?;
    }
    Ok(())
}
