//! Rename files in the form of Blender's `dna_rename_defs.h`.

use std::path::Path;

use super::Entry;
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::lexer::{Kind, Token, tokenize};
use crate::schema::{Name, Schema};
use crate::source::Sources;

const FORMS: &str = "write `DNA_STRUCT_RENAME(stored, current)` or \
                     `DNA_STRUCT_RENAME_MEMBER(CurrentStruct, stored, current)`";

/// Maps current names to stored ones. A rename applies once, never to its own result.
#[derive(Default)]
pub(crate) struct Renames {
    types: HashMap<String, Name>,
    /// By struct name: the current and the stored name of each renamed member.
    members: HashMap<String, Vec<(String, Name)>>,
}

impl Renames {
    pub fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<(), Fault> {
        let file = sources.load(path).map_err(|cause| Entry::file(path).unreadable(cause))?;
        let tokens = tokenize(&sources.file(file).text, file).tokens;
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            let len = match first.text {
                "#" => after.iter().take_while(|token| !token.starts_line).count(),
                ";" => 0,
                _ => {
                    let len = after.iter().position(|token| token.text == ")").map_or(0, |at| at + 1);
                    self.add(first, &after[..len])?;
                    len
                }
            };
            rest = &after[len..];
        }
        Ok(())
    }

    fn add(&mut self, call: &Token<'_>, arguments: &[Token<'_>]) -> Result<(), Fault> {
        let names: Vec<_> = arguments.iter().filter(|token| token.kind == Kind::Word).collect();
        match (call.text, &names[..]) {
            ("DNA_STRUCT_RENAME", [stored, current]) => {
                self.types.insert(current.text.into(), stored.name());
            }
            ("DNA_STRUCT_RENAME_ELEM" | "DNA_STRUCT_RENAME_MEMBER", [owner, stored, current]) => {
                let renames = self.members.entry(owner.text.into()).or_default();
                renames.push((current.text.into(), stored.name()));
            }
            _ => return Err(Fault::new(call.span, "this is not a rename").help(FORMS)),
        }
        Ok(())
    }

    pub fn stored_type<'a>(&'a self, current: &'a str) -> &'a str {
        self.types.get(current).map_or(current, |stored| &stored.text)
    }

    /// The renames of one struct's members, as (current, stored).
    pub fn members_of(&self, current_struct: &str) -> &[(String, Name)] {
        self.members.get(current_struct).map_or(&[], Vec::as_slice)
    }

    /// A warning for each rename that names nothing in the headers, and so keeps no data.
    pub fn unused(&self, schema: &Schema) -> Vec<Fault> {
        let find = |name: &str| schema.structs.iter().find(|entry| entry.name.text == name);
        let warn = |stored: &Name, current: &str| {
            Fault::new(stored.span, format!("the headers have no `{current}`")).help(FORMS).warning()
        };
        let types = self.types.iter().filter(|(current, _)| find(current).is_none());
        let mut faults: Vec<_> = types.map(|(current, stored)| warn(stored, current)).collect();
        for (owner, renames) in &self.members {
            let members = find(owner).map_or(&[][..], |entry| &entry.members);
            let unused = renames.iter().filter(|rename| members.iter().all(|m| m.name.text != rename.0));
            faults.extend(unused.map(|(current, stored)| warn(stored, &format!("{owner}.{current}"))));
        }
        faults
    }
}
