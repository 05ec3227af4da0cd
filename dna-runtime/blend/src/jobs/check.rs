//! Audits a file.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use dna_runtime::file::{Link, OpenOptions};
use dna_runtime::value::Kind;
use dna_runtime::{ErrorKind, Result, ValueRef};

use crate::blend::Blend;
use crate::drivers::is_arithmetic;
use crate::external::Need;
use crate::linked::Loaded;
use crate::locations::is_relative;
use crate::members::{behind, elements, has_bits, int, text};
use crate::references::ALWAYS_SAVED;
use crate::rules::{counts, data_code};

const REGISTERED: i128 = 0x10;
const SCRIPTED: i128 = 1;

/// Lists that are always stored. Many others are only there while Blender runs, and dangle in every file.
#[rustfmt::skip]
const STORED_LISTS: &[(&str, &str)] = &[
    ("Object", "modifiers"), ("Object", "constraints"), ("Collection", "gobject"), ("Collection", "children"),
    ("bNodeTree", "nodes"), ("bNodeTree", "links"), ("bNode", "inputs"), ("bNode", "outputs"), ("Key", "block"),
    ("bArmature", "bonebase"), ("bPose", "chanbase"), ("AnimData", "drivers"), ("IDPropertyData", "group"),
];

/// Something that is wrong with a file, or that its user should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Finding {
    /// One of [`Finding::KINDS`].
    pub kind: &'static str,
    /// The ID that it is about, if it is about one.
    pub id: Option<String>,
    /// What was found.
    pub message: String,
}

impl Finding {
    /// Every kind.
    pub const KINDS: [&str; 10] = [
        "damaged",
        "broken-pointer",
        "broken-list",
        "duplicate-name",
        "missing-path",
        "missing-link",
        "absolute-path",
        "script",
        "driver",
        "simple-driver",
    ];

    /// Whether it fails an audit. A driver that Blender works out without Python does not.
    pub fn is_fault(&self) -> bool {
        self.kind != "simple-driver"
    }
}

/// As [`Blend::check`]. A file that is too damaged to open gives a finding too.
pub fn check(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Vec<Finding>> {
    match Blend::open_with(&path, options) {
        Err(error) if error.kind() == ErrorKind::Damaged => {
            let told = crate::recover(&path, None, options)
                .map_or_else(|error| error.to_string(), |edited| edited.notices.join("; "));
            let message = if told.contains("line endings") { told } else { error.to_string() };
            Ok(vec![Finding { kind: "damaged", id: None, message }])
        }
        opened => opened?.check(),
    }
}

type Found = Vec<(&'static str, String)>;

impl Blend {
    /// Audits the file's own data, and the paths, scripts and drivers of all that it links.
    pub fn check(&self) -> Result<Vec<Finding>> {
        let mut findings = BTreeSet::new();
        let mut add = |kind, id, message| _ = findings.insert(Finding { kind, id, message });
        self.file.warnings().iter().for_each(|warning| add("damaged", None, warning.clone()));
        let (mut names, mut addresses) = (HashSet::new(), HashSet::new());
        for (id, own) in self.ids.iter().enumerate() {
            let mut found = Found::new();
            if !names.insert((own.library, &own.whole_name)) && own.code() != "LI" {
                found.push(("duplicate-name", "another ID of its type has this name".into()));
            }
            if !addresses.insert(self.block(id).address()) {
                found.push((
                    "broken-pointer",
                    "an ID before it has its address, and loses every reference".into(),
                ));
            }
            if let Err(error) = self.check_structure(id, &mut found) {
                found.push(("damaged", error.to_string()));
            }
            found.into_iter().for_each(|(kind, message)| add(kind, Some(self.key(id)), message));
        }
        if let Err(error) = Loaded::of(self).and_then(|loaded| loaded.check(&mut add)) {
            (error.kind() != ErrorKind::Io).then_some(()).ok_or(error.clone())?;
            add("damaged", None, format!("its paths and scripts could not all be checked: {error}"));
        }
        Ok(findings.into_iter().collect())
    }

    fn check_structure(&self, id: usize, found: &mut Found) -> Result<()> {
        let own = &self.ids[id];
        if own.is_placeholder {
            found.extend(
                own.library.is_none().then(|| ("broken-pointer", "it is linked from no library".into())),
            );
            return Ok(());
        } else if own.is_interface() {
            return Ok(());
        } else if own.code() != self.block(id).code() {
            found.push((
                "damaged",
                format!("its name starts with `{}`, the code of another type", own.code()),
            ));
        }
        if self.has_hole(id)? {
            found.push(("damaged", "it has zeros in place of its pointers".into()));
        }
        let is_suspect = |link: &Link<'_>| link.target.is_none_or(|target| target.is_top_level());
        self.for_each_site(id, is_suspect, |link, site| {
            let wanted =
                site.member.struct_type().filter(|ty| ty.bases().any(|base| base.stored_name() == "ID"));
            let Some(wanted) = wanted.filter(|_| site.has_meaning()).map(|ty| ty.stored_name()) else {
                return;
            };
            let fault = match link.target.and_then(|target| self.id_at(target.index())) {
                // An empty array has no block.
                None if site.member.pointer_depth() > 1 && link.holder.struct_type().is_some() => return,
                None if site.is_in(ALWAYS_SAVED) && self.file.version() >= 250 => "leads nowhere".into(),
                Some(other) if wanted != "ID" && self.type_name(other) != wanted => {
                    format!("leads to {}", self.key(other))
                }
                _ => return,
            };
            found.push((
                "broken-pointer",
                format!("`{}.{}`, a pointer to `{wanted}`, {fault}", site.owner.name(), site.member.name()),
            ));
        })?;
        if own.code() == "OB" {
            let data = behind(self.value(id)?, "data")?.and_then(|data| self.id_at(data.block_index()?));
            let wanted = int(self.value(id)?, "type").filter(|&ty| ty != 0).and_then(data_code);
            if wanted.is_some_and(|code| data.is_none_or(|data| self.ids[data].code() != code)) {
                found.push(("broken-pointer", "its `data` is lost, or is not what its `type` says".into()));
            }
        }
        let mut nodes = HashSet::new();
        for block in self.blocks_of(id).filter(|block| block.struct_type().is_some()) {
            let value = block.value()?;
            found.extend(counts::shortfalls(block)?.into_iter().map(|fault| ("broken-pointer", fault)));
            if value.struct_type().is_some_and(has_lists) {
                value.elements()?.try_for_each(|element| check_lists(element?, &mut nodes, found))?;
            }
        }
        Ok(())
    }
}

fn has_lists(ty: dna_runtime::sdna::Struct<'_>) -> bool {
    ty.has_pointers()
        && (ty.stored_name() == "ListBase"
            || ty.members().filter_map(|member| member.embedded()).any(has_lists))
}

/// Whether a node's `next`, which comes first in it, is not null.
fn points_on(node: ValueRef<'_>) -> bool {
    let len = node.struct_type().map_or(0, |ty| ty.sdna().pointer_len());
    node.bytes().iter().take(len).any(|&byte| byte != 0)
}

/// `nodes` are those that are in a list already.
fn check_lists(value: ValueRef<'_>, nodes: &mut HashSet<usize>, found: &mut Found) -> Result<()> {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let owner = value.struct_type().map_or("", |ty| ty.stored_name());
        for (member, list) in value
            .members()
            .filter(|(member, _)| member.embedded().is_some() && !member.name().contains("runtime"))
        {
            if list.kind() != Kind::List {
                pending.extend((list.kind() == Kind::Struct).then_some(list));
                continue;
            }
            let is_stored = STORED_LISTS.contains(&(owner, member.stored_name()));
            let (first, last) =
                (list.member("first")?, behind(list, "last")?.and_then(ValueRef::block_index));
            let walked = list.elements()?.map(|node| Ok(node?.block_index())).collect::<Result<Vec<_>>>();
            let end = walked.as_ref().ok().and_then(|all| *all.last()?);
            let has_more = list.elements()?.last().and_then(Result::ok).is_some_and(points_on);
            let fault = match walked {
                Err(error) => error.to_string(),
                Ok(all) if all.is_empty() && first.address() != Some(0) && (is_stored || last.is_some()) => {
                    "its first node is lost".into()
                }
                Ok(all)
                    if !all.is_empty()
                        && (last.is_some_and(|last| end != Some(last)) || (is_stored && has_more)) =>
                {
                    format!("it ends after {} node(s), before its last", all.len())
                }
                Ok(all) if is_stored && !all.iter().flatten().all(|&node| nodes.insert(node)) => {
                    "a node is in another list too".into()
                }
                Ok(_) => continue,
            };
            found.push(("broken-list", format!("`{owner}.{}`: {fault}", member.name())));
        }
    }
    Ok(())
}

impl Loaded {
    fn check(&self, add: &mut dyn FnMut(&'static str, Option<String>, String)) -> Result<()> {
        self.faults
            .iter()
            .for_each(|(node, error)| add("missing-link", Some(self.key(*node)), error.to_string()));
        self.broken
            .iter()
            .for_each(|&node| add("missing-link", Some(self.key(node)), "its library lacks it".into()));
        for node in self.leading_back() {
            let message = format!("{} links it from this very file", self.blend(node).path.display());
            add("missing-link", Some(self.key(node)), message);
        }
        for dependency in self.dependencies()?.into_iter().filter(|dependency| dependency.missing) {
            let message = format!("{} is missing", dependency.path.display());
            dependency.used_by.into_iter().for_each(|id| add("missing-path", Some(id), message.clone()));
        }
        for node @ (_, id) in self.nodes() {
            let (blend, mut add) =
                (self.blend(node), |kind, message| add(kind, Some(self.key(node)), message));
            for external in blend.externals(id)?.iter().filter(|external| external.kind.need != Need::Unread)
            {
                if !is_relative(&external.paths[0]) {
                    add(
                        "absolute-path",
                        format!("{} does not start with //", String::from_utf8_lossy(&external.paths[0])),
                    );
                }
            }
            if blend.ids[id].code() == "TX"
                && has_bits(blend.value(id)?, "flags", REGISTERED)
                && blend.ids[id].name().ends_with(".py")
            {
                add("script", "it is registered, and runs on opening".into());
            }
            for block in
                blend.blocks_of(id).filter(|block| matches!(block.type_name(), "ChannelDriver" | "IpoDriver"))
            {
                let driver = block.value()?;
                let expression = String::from_utf8_lossy(text(
                    driver,
                    if block.type_name() == "IpoDriver" { "name" } else { "expression" },
                )?);
                if int(driver, "type") == Some(SCRIPTED) && !expression.is_empty() {
                    let variables: Vec<_> = elements(driver, "variables")?
                        .into_iter()
                        .filter_map(|variable| Some(variable.name()?.into()))
                        .collect();
                    match is_arithmetic(&expression, &variables) {
                        true => add(
                            "simple-driver",
                            format!("a driver works out `{expression}` on opening, without Python"),
                        ),
                        false => add(
                            "driver",
                            format!("a driver runs the Python expression `{expression}` on opening"),
                        ),
                    }
                }
            }
        }
        Ok(())
    }
}
