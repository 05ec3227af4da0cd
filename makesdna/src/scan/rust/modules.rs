//! Walks Rust files and their modules, and parses only the items that can matter.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::Parser;

use super::File;
use super::attributes::Attributes;
use super::items::Items;
use crate::diagnostic::Fault;
use crate::expr::ScopeId;
use crate::hash::HashMap;
use crate::scan::Scan;
use crate::schema::{Import, ScopeKind, Syntax};
use crate::source::FileId;

const MAX_DEPTH: usize = 100;

/// The scope of each Rust file.
pub(in crate::scan) struct Modules(HashMap<FileId, ScopeId>);

/// Where a walk is.
#[derive(Clone)]
struct Place {
    file: File,
    /// Where the files of its modules may be.
    folders: Vec<PathBuf>,
    /// What `#[path]` starts from.
    base: PathBuf,
}

/// The tokens of one item.
#[derive(Default)]
struct Item {
    attributes: Vec<TokenTree>,
    /// Without its visibility.
    rest: Vec<TokenTree>,
}

fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == mark)
}

fn body(token: Option<&TokenTree>) -> Option<&Group> {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => Some(group),
        _ => None,
    }
}

fn stem(path: &Path) -> String {
    let is_folder = path.file_stem().is_some_and(|stem| stem == "mod");
    let named = path.parent().filter(|_| is_folder).unwrap_or(path);
    named.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The `lib.rs` and the `main.rs` of the package that has this file among its sources.
pub(crate) fn crate_roots(file: &Path) -> impl Iterator<Item = PathBuf> {
    let path =
        std::path::absolute(file).ok().filter(|_| Syntax::of(file) == Some(Syntax::Rust)).unwrap_or_default();
    let is_source = |folder: &&Path| folder.ends_with("src") && folder.with_file_name("Cargo.toml").is_file();
    let roots =
        path.ancestors().find(is_source).map(|source| ["lib.rs", "main.rs"].map(|name| source.join(name)));
    roots.into_iter().flatten().filter(|root| root.is_file())
}

/// Whether the manifest of this file's crate has a line `default = [..]` that names something.
pub(crate) fn has_default_features(file: &Path) -> bool {
    let manifest =
        crate_roots(file).next().and_then(|root| Some(root.parent()?.with_file_name("Cargo.toml")));
    let text =
        manifest.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default().replace(' ', "");
    text.lines().any(|line| line.starts_with("default=[") && !line.starts_with("default=[]"))
}

impl Item {
    /// The next item. An inner attribute is one by itself, without its `!`.
    fn take(tokens: &mut std::iter::Peekable<impl Iterator<Item = TokenTree>>) -> Option<Self> {
        let mut item = Self::default();
        tokens.peek()?;
        while let Some(hash) = tokens.next_if(|token| is_mark(Some(token), '#')) {
            let is_inner = tokens.next_if(|token| is_mark(Some(token), '!')).is_some();
            item.attributes.extend([hash].into_iter().chain(tokens.next()));
            if is_inner {
                return Some(item);
            }
        }
        if tokens.next_if(|token| matches!(token, TokenTree::Ident(word) if word == "pub")).is_some() {
            tokens.next_if(|token| matches!(token, TokenTree::Group(_)));
        }
        let mut needs_semicolon = false;
        for token in tokens {
            let last = item.rest.last();
            let ends = is_mark(Some(&token), ';')
                || (body(Some(&token)).is_some()
                    && !needs_semicolon
                    && !['<', ',', '='].iter().any(|&mark| is_mark(last, mark)))
                || (body(Some(&token)).is_some()
                    && !needs_semicolon
                    && is_mark(last, ',')
                    && item.has("where"));
            item.rest.push(token);
            if ends {
                break;
            } else if item.rest.len() <= 2 {
                needs_semicolon = ["use", "type", "static"].contains(&&*item.word(0)) || item.is_constant();
            }
        }
        Some(item)
    }

    fn word(&self, at: usize) -> String {
        if let Some(TokenTree::Ident(word)) = self.rest.get(at) { word.to_string() } else { String::new() }
    }

    fn has(&self, word: &str) -> bool {
        self.rest.iter().any(|token| matches!(token, TokenTree::Ident(found) if found == word))
    }

    fn is_constant(&self) -> bool {
        self.word(0) == "const"
            && !["fn", "unsafe", "async", "extern", "trait", "impl"].contains(&&*self.word(1))
    }

    /// What it is, if that is nothing which a layout can depend on.
    fn reason_to_pass(&self) -> Option<&'static str> {
        let path = self
            .rest
            .iter()
            .take_while(|token| matches!(token, TokenTree::Ident(_)) || is_mark(Some(token), ':'));
        match &*self.word(0) {
            _ if is_mark(self.rest.get(path.count()), '!')
                && !self.is_constant()
                && self.word(0) != "impl" =>
            {
                Some("a macro, which is not expanded")
            }
            "const" if self.is_constant() => None,
            "fn" | "const" | "async" | "unsafe" | "extern" | "default" if self.has("fn") => {
                Some("a function")
            }
            "impl" => Some("an impl"),
            "trait" | "auto" => Some("a trait"),
            "static" => Some("a static"),
            "const" | "unsafe" | "extern" | "macro" => Some("it declares no type"),
            _ => None,
        }
    }
}

impl Modules {
    pub fn new(scan: &mut Scan<'_>) -> Self {
        let files: Vec<_> =
            scan.schema.headers.iter().filter(|h| h.syntax == Syntax::Rust).map(|h| h.file).collect();
        let scope = |file| {
            let name = stem(&scan.sources.file(file).path);
            (file, scan.schema.add_scope(name, None, ScopeKind::Header))
        };
        Self(files.into_iter().map(scope).collect())
    }

    /// Reads a header of the list, or the built-in one.
    pub fn header(&mut self, file: FileId, scan: &mut Scan<'_>) {
        let scope = self.0.get(&file).copied().unwrap_or(ScopeId::GLOBAL);
        self.file(file, scope, scan);
    }

    /// Reads the rest of each crate that a header is part of.
    pub fn crates(&mut self, scan: &mut Scan<'_>) {
        let mut headers: Vec<_> = self.0.keys().copied().collect();
        headers.sort();
        for header in headers {
            for root in &Vec::from_iter(crate_roots(&scan.sources.file(header).path)) {
                let is_placed = scan.schema.scope(self.0[&header]).parent.is_some();
                if !is_placed
                    && let Ok(file) = scan.load(root)
                    && !self.0.contains_key(&file)
                {
                    let scope = scan.schema.add_scope(stem(root), None, ScopeKind::Module);
                    self.0.insert(file, scope);
                    self.file(file, scope, scan);
                }
            }
            let root = crate_roots(&scan.sources.file(header).path).next();
            if let Some((root, &scope)) =
                root.and_then(|root| Some((root.clone(), self.0.get(&scan.load(&root).ok()?)?)))
            {
                self.adopt(header, root.parent().unwrap_or(&root), scope, scan);
            }
        }
    }

    /// Puts a header where its path says, if a `cfg` or a macro has kept its crate from declaring it.
    fn adopt(&self, header: FileId, source: &Path, root: ScopeId, scan: &mut Scan<'_>) {
        let (own, schema) = (self.0[&header], &mut scan.schema);
        let path = std::path::absolute(&scan.sources.file(header).path).unwrap_or_default();
        if schema.outwards(own).any(|outer| outer == root)
            || matches!(&*schema.scope(own).name, "lib" | "main")
        {
            return;
        }
        let folders = path
            .ancestors()
            .nth(1 + usize::from(path.ends_with("mod.rs")))
            .and_then(|folder| folder.strip_prefix(source).ok());
        let parent = folders.into_iter().flatten().fold(root, |parent, name| {
            let known = schema.scopes.iter().position(|scope| {
                scope.parent == Some(parent) && scope.kind != ScopeKind::Impl && *name == *scope.name
            });
            known.map_or_else(
                || schema.add_scope(name.to_string_lossy().into(), Some(parent), ScopeKind::Module),
                |at| ScopeId(at as u32),
            )
        });
        if schema.scope(own).parent.is_none() && schema.outwards(parent).all(|outer| outer != own) {
            schema.scopes[own.index()].parent = Some(parent);
        }
    }

    fn file(&mut self, id: FileId, scope: ScopeId, scan: &mut Scan<'_>) {
        if scan.schema.scope(scope).kind == ScopeKind::Module && !scan.schema.listed.contains_key(&id) {
            scan.schema.distant.insert(id);
        }
        let (path, text) = (&scan.sources.file(id).path, scan.sources.file(id).text.clone());
        let base = path.parent().unwrap_or(Path::new("")).to_owned();
        // Only the file that declares it could say whether `a.rs` has its modules beside it or in `a/`.
        let has_folder =
            !["mod", "lib", "main"].iter().any(|name| path.file_stem().is_some_and(|stem| stem == *name));
        let folders = has_folder.then(|| path.with_extension("")).into_iter().chain([base.clone()]).collect();
        let mut place = Place { file: File { id, offset: 0, scope }, folders, base };
        // Growing by doubling would leave as much again behind.
        scan.schema.structs.reserve(text.matches("#[repr(").count() + 1);
        while let Some((tokens, end)) = place.file.next_piece(&text) {
            if !self.items(tokens, &place, scan) {
                return;
            }
            place.file.offset = end;
            // The record of where tokens were is ten times the text. No walk is going on around a listed header.
            if scan.schema.scope(scope).kind == ScopeKind::Header {
                proc_macro2::extra::invalidate_current_thread_spans();
            }
        }
        match text[place.file.offset..].parse() {
            Ok(tokens) => _ = self.items(tokens, &place, scan),
            Err(error) if scan.schema.listed.contains_key(&id) => {
                scan.faults.push(place.file.unbalanced(&error))
            }
            Err(_) => {}
        }
    }

    /// False if an inner `cfg` turns the rest off.
    fn items(&mut self, tokens: TokenStream, place: &Place, scan: &mut Scan<'_>) -> bool {
        let (file, mut tokens) = (place.file, tokens.into_iter().peekable());
        let in_impl = scan.schema.scope(file.scope).kind == ScopeKind::Impl;
        while let Some(item) = Item::take(&mut tokens) {
            let Some(first) = item.rest.first() else {
                if !self.attributes(&item, place, scan).is_some_and(|attributes| attributes.enabled) {
                    return false;
                }
                continue;
            };
            let span = file.at(first.span()).to(file.at(item.rest[item.rest.len().min(2) - 1].span()));
            let is_inherent = item.rest.len() == 3 && item.word(0) == "impl";
            if is_mark(Some(first), ';') || (in_impl && !item.is_constant()) {
                continue;
            } else if item.word(0) == "mod" || is_inherent {
                match self.attributes(&item, place, scan).filter(|attributes| attributes.enabled) {
                    Some(attributes) => self.nested(&item, &attributes, place, scan),
                    None => scan.schema.passed_over.push((span, super::items::CFG_IS_OFF)),
                }
            }
            match item.reason_to_pass() {
                Some(reason) => scan.schema.passed_over.push((span, reason)),
                None if item.word(0) == "mod" => {}
                None => {
                    let tokens: TokenStream = item.attributes.into_iter().chain(item.rest).collect();
                    let mut items = Items { file, schema: &mut scan.schema, cfg: scan.settings.cfg };
                    let parse = |()| {
                        syn::parse2(tokens.clone()).map_err(|error| file.syntax_fault(&error).or_at(span))
                    };
                    match file.check_nesting(&tokens).and_then(parse) {
                        Ok(item) => items.add(&item),
                        Err(fault) => items.report(fault),
                    }
                }
            }
        }
        true
    }

    fn attributes(&self, item: &Item, place: &Place, scan: &mut Scan<'_>) -> Option<Attributes> {
        let tokens: TokenStream = item.attributes.iter().cloned().collect();
        let mut items = Items { file: place.file, schema: &mut scan.schema, cfg: scan.settings.cfg };
        let parse = |()| {
            syn::Attribute::parse_outer
                .parse2(tokens.clone())
                .map_err(|error| place.file.syntax_fault(&error))
        };
        let parsed = place.file.check_nesting(&tokens).and_then(parse);
        parsed.map_err(|fault| items.report(fault)).ok().map(|parsed| items.attributes(&parsed))
    }

    /// A module, or the constants of an inherent impl.
    fn nested(&mut self, item: &Item, attributes: &Attributes, place: &Place, scan: &mut Scan<'_>) {
        let (name, parent) = (item.word(1).trim_start_matches("r#").to_owned(), place.file.scope);
        let span = place.file.at(item.rest[item.rest.len().min(2) - 1].span());
        if scan.schema.outwards(parent).count() > MAX_DEPTH {
            let fault = Fault::new(span, format!("modules are nested over {MAX_DEPTH} deep"));
            return scan.faults.push(fault.help("move the inner ones out"));
        }
        if let Some(body) = body(item.rest.get(2)) {
            let folders: Vec<_> = match &attributes.path {
                Some(path) => vec![place.base.join(path)],
                None => place.folders.iter().map(|folder| folder.join(&name)).collect(),
            };
            let kind = if item.word(0) == "mod" { ScopeKind::Module } else { ScopeKind::Impl };
            let file = File { scope: scan.schema.add_scope(name, Some(parent), kind), ..place.file };
            self.items(body.stream(), &Place { file, base: folders[0].clone(), folders }, scan);
            return;
        }
        let usual = place
            .folders
            .iter()
            .flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(&name).join("mod.rs")]);
        let candidates: Vec<_> =
            attributes.path.as_ref().map_or_else(|| usual.collect(), |path| vec![place.base.join(path)]);
        let loaded = candidates
            .iter()
            .find(|path| path.is_file())
            .map(|path| scan.load(path).map_err(|cause| (path, cause)));
        let is_listed = scan.schema.is_listed(span);
        match loaded {
            Some(Ok(file)) => self.module_file(file, name, place, scan),
            _ if !is_listed || self.0.values().any(|&scope| scan.schema.scope(scope).name == name) => {}
            Some(Err((path, cause))) => {
                scan.faults.push(Fault::new(span, format!("cannot read `{}`: {cause}", path.display())))
            }
            None => {
                let fault =
                    Fault::new(span, format!("the module `{name}` has no file, so its types are unknown"));
                scan.faults.push(fault.help(format!("create `{}`", candidates[0].display())).warning());
                scan.sources.missing.extend(candidates);
            }
        }
    }

    fn module_file(&mut self, file: FileId, name: String, place: &Place, scan: &mut Scan<'_>) {
        let parent = place.file.scope;
        let Some(&scope) = self.0.get(&file) else {
            let scope = scan.schema.add_scope(name, Some(parent), ScopeKind::Module);
            self.0.insert(file, scope);
            let position = scan.schema.listed.get(&place.file.id).copied();
            scan.schema.listed.extend(position.map(|position| (file, position)));
            return self.file(file, scope, scan);
        };
        if scan.schema.scope(scope).parent.is_none()
            && scan.schema.outwards(parent).all(|outer| outer != scope)
        {
            let adopted = &mut scan.schema.scopes[scope.index()];
            (adopted.name, adopted.parent) = (name, Some(parent));
        } else {
            // A second module of the same file has the same items.
            let (own, span) =
                (scan.schema.add_scope(name, Some(parent), ScopeKind::Module), Default::default());
            let path = crate::expr::Path { text: "self".into(), scope, kind: crate::expr::PathKind::Rust };
            scan.schema.imports.push(Import { scope: own, name: None, path, span });
        }
    }
}
