//! All that Blender loads when it opens a file: its own IDs, and what they lead to in libraries.

use std::collections::HashMap;
use std::path::PathBuf;

use dna_runtime::{Error, ErrorKind, Result};

use crate::blend::Blend;
use crate::locations::{resolve, split_name};
use crate::members::{behind, text, within};
use crate::packed::contents;

/// Symbolic links can give one file any number of paths.
const MOST_LIBRARIES: usize = 10_000;

/// The position of a file in `Loaded::files`, and the number of an ID in it.
pub(crate) type Node = (usize, usize);

pub(crate) struct Source {
    pub blend: Blend,
    /// The library that first led to it. The first file has none.
    pub via: Option<Node>,
    pub is_packed: bool,
    is_reached: Vec<bool>,
    by_name: Option<HashMap<Vec<u8>, usize>>,
}

pub(crate) struct Loaded {
    pub files: Vec<Source>,
    /// What each placeholder stands for, if its library is there and has that.
    targets: HashMap<Node, Node>,
    by_path: HashMap<PathBuf, Option<usize>>,
    /// The libraries that are packed into the first file.
    packed: HashMap<PathBuf, usize>,
    /// The file of each library that has been looked at.
    opened: HashMap<Node, Option<usize>>,
    /// Why libraries that are there cannot be read.
    pub faults: Vec<(Node, Error)>,
    /// The placeholders whose library is there, but lacks them.
    pub broken: Vec<Node>,
}

impl Source {
    fn new(blend: Blend, via: Option<Node>, is_packed: bool) -> Self {
        Self { is_reached: vec![via.is_none(); blend.ids.len()], blend, via, is_packed, by_name: None }
    }

    fn find(&mut self, whole_name: &[u8]) -> Option<usize> {
        let local = self.blend.ids.iter().enumerate().filter(|(_, id)| id.library.is_none());
        let all = self
            .by_name
            .get_or_insert_with(|| local.map(|(number, id)| (id.whole_name.clone(), number)).collect());
        all.get(whole_name).copied()
    }
}

impl Blend {
    pub(crate) fn library_path(&self, library: usize) -> Result<PathBuf> {
        resolve(text(self.value(library)?, "name")?, self.folder())
    }
}

impl Loaded {
    pub fn of(blend: &Blend) -> Result<Self> {
        let (files, by_path) =
            (vec![Source::new(blend.clone(), None, false)], [(blend.path.clone(), Some(0))].into());
        let (targets, opened, faults, broken) = Default::default();
        let is_packed = |&library: &usize| {
            blend
                .value(library)
                .and_then(|value| behind(value, "packedfile"))
                .is_ok_and(|packed| packed.is_some())
        };
        let packed = blend
            .with_code("LI")
            .filter(is_packed)
            .map(|library| Ok((blend.library_path(library)?, library)))
            .collect::<Result<_>>()?;
        let mut loaded = Self { files, by_path, packed, targets, opened, faults, broken };
        let mut pending: Vec<_> =
            (0..blend.ids.len()).rev().filter(|&id| blend.ids[id].is_placeholder).map(|id| (0, id)).collect();
        while let Some(node @ (file, id)) = pending.pop() {
            let blend = &loaded.files[file].blend;
            let mut next: Vec<_> = blend.ids[id].library.map(|library| (file, library)).into_iter().collect();
            if blend.ids[id].is_placeholder {
                next.extend(loaded.follow(node)?);
            } else {
                let references = blend.references(id).map_err(within(blend.path.display()))?;
                next.extend(references.iter().map(|reference| (file, reference.target)));
            }
            next.retain(|&(file, id)| !std::mem::replace(&mut loaded.files[file].is_reached[id], true));
            pending.extend(next);
        }
        Ok(loaded)
    }

    fn follow(&mut self, node @ (file, id): Node) -> Result<Option<Node>> {
        let placeholder = self.files[file].blend.ids[id].clone();
        let Some(library) = placeholder.library.map(|library| (file, library)) else { return Ok(None) };
        if !self.opened.contains_key(&library) {
            let opened = self.open(library)?;
            self.opened.insert(library, opened);
        }
        let Some(other) = self.opened[&library] else { return Ok(None) };
        let target = self.files[other].find(&placeholder.whole_name).map(|id| (other, id));
        match target {
            Some(target) => _ = self.targets.insert(node, target),
            None => self.broken.push(node),
        }
        Ok(target)
    }

    fn open(&mut self, node @ (file, library): Node) -> Result<Option<usize>> {
        let holder = &self.files[file].blend;
        let (path, packed) = (holder.library_path(library)?, behind(holder.value(library)?, "packedfile")?);
        // Packing takes in the libraries of libraries too, and keeps them in the first file.
        if let Some(&own) = self.packed.get(&path).filter(|_| file > 0) {
            self.targets.insert(node, (0, own));
            return self.open((0, own));
        } else if let Some(&known) = self.by_path.get(&path) {
            return Ok(known);
        } else if self.files.len() > MOST_LIBRARIES {
            return Err(Error::new(ErrorKind::Limit, format!("it leads to over {MOST_LIBRARIES} libraries")));
        }
        let read = |packed| Blend::new(holder.options.from_vec(contents(packed)?.into())?, &path);
        let opened = match packed {
            Some(packed) => Some(read(packed).map_err(within(format!("the packed {}", path.display())))),
            None => path.is_file().then(|| Blend::open_with(&path, &holder.options)),
        };
        let (is_packed, position) =
            (packed.is_some(), matches!(opened, Some(Ok(_))).then_some(self.files.len()));
        match opened {
            Some(Ok(blend)) => self.files.push(Source::new(blend, Some(node), is_packed)),
            Some(Err(error)) => self.faults.push((node, error)),
            None => {}
        }
        self.by_path.insert(path, position);
        Ok(position)
    }

    /// Fails unless every library that is there could be read.
    pub fn complete(self) -> Result<Self> {
        match self.faults.first() {
            Some((node, error)) => Err(within(format!("cannot follow {}", self.key(*node)))(error.clone())),
            None => Ok(self),
        }
    }

    /// Every ID that is loaded. A placeholder is among them only if its data is missing.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let reached = self.files.iter().enumerate().flat_map(|(file, source)| {
            (0..source.blend.ids.len()).filter(|&id| source.is_reached[id]).map(move |id| (file, id))
        });
        reached.filter(|node| !self.targets.contains_key(node))
    }

    /// The placeholders in libraries for IDs of the first file, which Blender refuses to link.
    pub fn leading_back(&self) -> impl Iterator<Item = Node> {
        self.targets
            .iter()
            .filter(|(_, target)| target.0 == 0 && self.blend(**target).ids[target.1].code() != "LI")
            .map(|(&node, _)| node)
    }

    pub fn blend(&self, node: Node) -> &Blend {
        &self.files[node.0].blend
    }

    /// The ID itself, for a placeholder.
    pub fn real(&self, node: Node) -> Node {
        self.targets.get(&node).copied().unwrap_or(node)
    }

    /// As the first file would write it.
    pub fn key(&self, node @ (file, id): Node) -> String {
        let (blend, via) = (self.blend(node), self.files[file].via);
        match via.filter(|_| blend.ids[id].library.is_none() && blend.ids[id].code() != "LI") {
            Some(library) => format!("{}@{}", blend.key(id), self.library_name(library)),
            None => blend.key(id),
        }
    }

    fn library_name(&self, node @ (_, library): Node) -> String {
        let name = &self.blend(node).ids[library].whole_name;
        // Old files call every library `lib`.
        let path =
            self.blend(node).value(library).and_then(|library| text(library, "name")).unwrap_or_default();
        String::from_utf8_lossy(if self.blend(node).file.version() < 250 {
            split_name(path).1
        } else {
            &name[2.min(name.len())..]
        })
        .into()
    }
}
