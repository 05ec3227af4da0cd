//! `#include`: which file is meant, and what follows if there is none.

use std::fmt;
use std::path::{Path, PathBuf};

use super::doubts::READ_IT;
use super::{Preprocessor, Tokens, system};
use crate::diagnostic::Fault;
use crate::lexer::{Kind, Token};
use crate::scan::Scan;
use crate::schema::{Name, Syntax};
use crate::source::{FileId, Span};

const MAX_DEPTH: usize = 200;
/// Headers without guards are read at each `#include`, which can double at every level.
const MAX_REREAD_BYTES: usize = 16 << 20;

pub(super) struct Wanted {
    pub name: String,
    pub is_angled: bool,
    /// The search goes on after the folder of the file that asks.
    is_next: bool,
    span: Span,
}

/// A file, and its folder's position in the search if that found it.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub file: FileId,
    pub folder: Option<usize>,
}

pub(super) enum Place {
    Disk(PathBuf, Option<usize>),
    Listed(FileId),
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_angled { write!(f, "<{}>", self.name) } else { write!(f, "\"{}\"", self.name) }
    }
}

impl Wanted {
    pub fn read<'s>(
        line: &[Token<'s>],
        span: Span,
        is_next: bool,
        preprocessor: &mut Preprocessor<'s>,
        scan: &Scan<'_>,
    ) -> Result<Self, Fault> {
        let (mut expanded, mut line) = (Vec::new(), line);
        let span = line.first().zip(line.last()).map_or(span, |(first, last)| first.span.to(last.span));
        let is_computed = line.first().is_some_and(|first| first.kind == Kind::Word);
        if is_computed {
            preprocessor.macros.expand_text(line, &mut expanded, &preprocessor.doubts, scan.sources)?;
            line = &expanded;
        }
        let (name, is_angled): (String, _) = match (line, line.iter().position(|token| token.text == ">")) {
            ([quoted, ..], _) if quoted.kind == Kind::Text => (quoted.text.trim_matches('"').into(), false),
            ([open, ..], Some(close)) if open.text == "<" => {
                match scan.sources.text(open.span.to(line[close].span)) {
                    written if !is_computed && written.len() > 2 && written.starts_with('<') => {
                        (written[1..written.len() - 1].into(), true)
                    }
                    _ => (line[1..close].iter().map(|token| token.text).collect(), true),
                }
            }
            ([name], _) if is_computed => (name.text.into(), true),
            _ => return Err(Fault::new(span, "this names no file").help("write `\"file.h\"` or `<file.h>`")),
        };
        Ok(Self { name: name.replace('\\', "/"), is_angled, is_next, span })
    }
}

impl<'s> Preprocessor<'s> {
    pub(super) fn find(&self, wanted: &Wanted, scan: &mut Scan<'_>) -> Option<Place> {
        let from = self.open.last()?;
        let own = &scan.settings.include_dirs;
        let folders = own.iter().chain(self.compiler.iter().flat_map(|compiler| &compiler.folders));
        let first = from.folder.filter(|_| wanted.is_next).map_or(0, |position| position + 1);
        let searched = folders
            .enumerate()
            .skip(first)
            .map(|(position, folder)| (folder.join(&wanted.name), Some(position)));
        let beside =
            scan.sources.file(from.file).path.parent().filter(|_| !wanted.is_angled && !wanted.is_next);
        let is_system = |folder: Option<usize>| folder.is_some_and(|position| position >= own.len());

        let mut missing = Vec::new();
        let mut candidates =
            beside.map(|folder| (folder.join(&wanted.name), None)).into_iter().chain(searched);
        let found = candidates.find(|candidate| {
            let is_there = candidate.0.is_file();
            missing.extend((!is_there).then(|| candidate.clone()));
            is_there
        });
        let is_standard = wanted.is_angled && system::exists(&wanted.name, &scan.platform);
        if !is_system(from.folder) && !is_standard {
            let watched = missing.into_iter().filter(|missing| found.is_none() || !is_system(missing.1));
            scan.sources.missing.extend(watched.map(|missing| missing.0));
        }
        let listed = || {
            let mut files =
                scan.schema.headers.iter().map(|header| header.file).filter(|&file| file != from.file);
            files
                .find(|&file| !is_standard && scan.sources.file(file).path.ends_with(Path::new(&wanted.name)))
        };
        found.map(|(path, folder)| Place::Disk(path, folder)).or_else(|| listed().map(Place::Listed))
    }

    /// `line` is what follows the directive's name.
    pub(super) fn include(
        &mut self,
        directive: &Token<'s>,
        line: &[Token<'s>],
        scan: &mut Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Result<(), Fault> {
        let wanted = Wanted::read(line, directive.span, directive.text == "include_next", self, scan)?;
        if self.open.len() > MAX_DEPTH || self.reread_bytes > MAX_REREAD_BYTES {
            // Nothing after this can be trusted, and each further attempt would say the same.
            self.reread_bytes = usize::MAX / 2;
            let fault = Fault::new(wanted.span, "includes are nested too deeply, or repeated too often");
            return Err(fault.help("add `#pragma once` to the headers").shared());
        }
        let found = match self.find(&wanted, scan) {
            None => return self.unread(&wanted, scan, out),
            Some(Place::Listed(file)) => Found { file, folder: None },
            Some(Place::Disk(path, folder)) => {
                let unreadable =
                    |cause| Fault::new(wanted.span, format!("cannot read `{}`: {cause}", path.display()));
                // A file beside a system header is one too.
                let folder = folder.or(self.open.last().and_then(|from| from.folder));
                let file = scan.load(&path).map_err(unreadable)?;
                if folder.is_some() && !scan.schema.listed.contains_key(&file) {
                    scan.schema.distant.insert(file);
                }
                Found { file, folder }
            }
        };
        if Syntax::of(&scan.sources.file(found.file).path) != Some(Syntax::Rust) {
            self.file(found, scan, out);
        }
        if directive.text == "import" {
            self.once.insert(found.file);
        }
        Ok(())
    }

    /// A header that is not found. Those of the system that change a layout still have their effect.
    fn unread(&mut self, wanted: &Wanted, scan: &mut Scan<'_>, out: &mut Tokens<'s>) -> Result<(), Fault> {
        let lower = wanted.name.to_ascii_lowercase();
        match lower.as_str() {
            "poppack.h" => return self.packing.pop(None, wanted.span),
            "pshpack1.h" | "pshpack2.h" | "pshpack4.h" | "pshpack8.h" => {
                self.packing.push(None);
                self.packing.current = lower.as_bytes()[7] - b'0';
                return Ok(());
            }
            _ => scan.schema.passed_over.push((wanted.span, "this header was not read")),
        }
        for &group in system::groups_of(&wanted.name, &scan.platform) {
            if self.system_groups.insert(group) {
                let file = scan.sources.add(Path::new(&wanted.to_string()), group.macros(&scan.platform));
                self.file(Found { file, folder: None }, scan, out);
            }
        }
        let is_standard = system::is_standard(&wanted.name);
        self.doubts.unread(wanted.to_string(), is_standard);
        if !is_standard {
            scan.schema.unread.push(Name { text: wanted.to_string(), span: wanted.span });
        }
        if lower
            .rsplit('/')
            .next()
            .is_some_and(|name| name.contains("pack") && !name.contains("packet") && !name.contains("packag"))
        {
            let fault =
                Fault::new(wanted.span, format!("{wanted} was not read, and may pack the structs after it"));
            self.packing.doubt = Some((out.len(), self.doubts.add(fault.help(READ_IT))));
        }
        if wanted.is_angled && !scan.settings.system_includes || is_standard && !wanted.is_angled {
            return Ok(());
        }
        let fault =
            Fault::new(wanted.span, format!("cannot read {wanted}, so its macros and types are unknown"));
        Err(fault
            .help("name its folder with `-I DIR` (`Builder::include_dir`), or add it to the include list")
            .warning()
            .shared())
    }
}
