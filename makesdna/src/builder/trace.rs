//! The debugSDNA trace. Levels 1 and 2 have the lines that Blender's generator prints.

use std::collections::HashMap;
use std::fmt::{Result, Write};

use dna_runtime::Sdna;

use crate::input::Renames;
use crate::layout::Layout;
use crate::schema::Schema;
use crate::source::{FileId, Sources, Span};

pub(crate) struct Trace<'a> {
    pub level: u8,
    pub sources: &'a Sources,
    pub schema: &'a Schema,
    pub layout: &'a Layout,
    pub renames: &'a Renames,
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
        let structs =
            self.schema.structs.iter().enumerate().map(|(at, entry)| (entry.name.span, Event::Struct(at)));
        let passed = self.schema.passed_over.iter().map(|&(span, why)| (span, Event::PassedOver(span, why)));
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
        files.extend(
            others.into_iter().map(|(file, events)| (format!("{} (not listed)", path(file)), Some(events))),
        );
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

    fn passed_over(&self, span: Span, why: &str, out: &mut String) -> Result {
        let line = self.sources.file(span.file).line_of(span.start as usize).0;
        let text = self.sources.text(span).lines().next().unwrap_or("");
        writeln!(out, "\t|\t|-- passed over `{text}` at line {line}: {why}")
    }

    fn structure(&self, index: usize, out: &mut String) -> Result {
        let entry = &self.schema.structs[index];
        let Some(layout) = &self.layout.structs[index] else {
            let why = "it has an error, or is outside the list and embedded nowhere";
            return if self.level >= 4 { self.passed_over(entry.name.span, why, out) } else { Ok(()) };
        };
        writeln!(out, "\t|\t|-- detected struct {}", layout.stored_name)?;
        let declared: Vec<_> = layout.fields.iter().filter(|field| field.member.is_some()).collect();
        for declaration in
            declared.chunk_by(|_, next| next.member.is_some_and(|at| entry.members[at].continues))
        {
            let type_name = self.layout.stored_type(&declaration[0].ty.leaf, self.schema, self.renames);
            write!(out, "\t|\t|\tfound type {type_name} (")?;
            for (position, field) in declaration.iter().enumerate() {
                field.ty.write_declarator(&field.stored_name, out);
                out.push_str(if position + 1 < declaration.len() { " ||" } else { " |)\n" });
            }
        }
        if self.level >= 3 {
            for field in &layout.fields {
                let added = if field.member.is_none() { " (added padding)" } else { "" };
                writeln!(
                    out,
                    "\t|\t|\t\toffset {:5} size {:5} {}{added}",
                    field.offset, field.size, field.stored_name
                )?;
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
