//! A .blend as a set of IDs.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dna_runtime::file::{Block, Format, OpenOptions};
use dna_runtime::internal::did_you_mean;
use dna_runtime::{Error, ErrorKind, File, Result, ValueRef};

use crate::locations::absolute;
use crate::members::{int, target, within};

/// The code of each type of ID, the struct that files have for it, and what else people call it.
#[rustfmt::skip]
const TYPES: &[(&str, &str, &str)] = &[
    ("AC", "bAction", "Action"), ("AR", "bArmature", "Armature"), ("BR", "Brush", ""), ("CA", "Camera", ""),
    ("CF", "CacheFile", ""), ("CU", "Curve", ""), ("CV", "Curves", ""), ("GD", "bGPdata", "Annotation"),
    ("GP", "GreasePencil", ""), ("GR", "Collection", "Group"), ("IM", "Image", ""), ("IP", "Ipo", ""),
    ("KE", "Key", ""), ("LA", "Lamp", "Light"), ("LI", "Library", ""), ("LP", "LightProbe", ""),
    ("LS", "FreestyleLineStyle", "LineStyle"), ("LT", "Lattice", ""), ("MA", "Material", ""), ("MB", "MetaBall", ""),
    ("MC", "MovieClip", ""), ("ME", "Mesh", ""), ("MS", "Mask", ""), ("NT", "bNodeTree", "NodeTree"),
    ("OB", "Object", ""), ("PA", "ParticleSettings", ""), ("PC", "PaintCurve", ""), ("PL", "Palette", ""),
    ("PT", "PointCloud", ""), ("SC", "Scene", ""), ("SK", "Speaker", ""), ("SO", "bSound", "Sound"),
    ("SR", "bScreen", "Screen"), ("TE", "Tex", "Texture"), ("TX", "Text", ""), ("VF", "VFont", "Font"),
    ("VO", "Volume", ""), ("WM", "wmWindowManager", "WindowManager"), ("WO", "World", ""), ("WS", "WorkSpace", ""),
];

pub(crate) const FAKE_USER: i128 = 0x200;

/// A .blend with its place on the disk, which gives `//` paths their meaning.
///
/// An ID is written `Object/Cube`, and a linked one `Object/Cube@set.blend`. No job changes this value or its file:
/// an edit returns an [`Edited`](crate::Edited), for you to save.
///
/// ```no_run
/// let shot = dna_blend::Blend::open("shot.blend")?;
/// for dependency in shot.dependencies()?.iter().filter(|dependency| dependency.missing) {
///     println!("{} is missing", dependency.path.display());
/// }
/// shot.purge()?.file.save("clean.blend")?;
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Blend {
    pub(crate) file: File,
    pub(crate) path: PathBuf,
    /// Its libraries are opened with these too.
    pub(crate) options: OpenOptions,
    /// It is just what `path` holds.
    pub(crate) is_on_disk: bool,
    /// In file order. An ID's position here is its *number*.
    pub(crate) ids: Vec<Id>,
    keys: OnceLock<Keys>,
    all_packed: OnceLock<BTreeSet<usize>>,
}

#[derive(Clone, Debug)]
struct Keys {
    all: Vec<String>,
    /// The number of each, or `None` if two IDs have it.
    numbers: HashMap<String, Option<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Id {
    pub block: usize,
    /// With its two-letter code.
    pub whole_name: Vec<u8>,
    pub flag: i128,
    /// The number of the library that it is linked from.
    pub library: Option<usize>,
    /// Its data is in that library's file, and not packed into this one.
    pub is_placeholder: bool,
}

impl Id {
    pub fn code(&self) -> &str {
        self.whole_name.get(..2).and_then(|code| str::from_utf8(code).ok()).unwrap_or("??")
    }

    pub fn name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.whole_name.get(2..).unwrap_or_default())
    }

    /// Windows, screens and workspaces.
    pub fn is_interface(&self) -> bool {
        matches!(self.code(), "WM" | "SR" | "SN" | "WS")
    }
}

impl Blend {
    /// Reads the file on demand.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::new().on_demand(true))
    }

    /// As [`Blend::open`], with other limits for it and its libraries.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let (path, file) = (path.as_ref(), options.open(&path)?);
        Ok(Self {
            options: options.clone(),
            is_on_disk: true,
            ..Self::new(file, path).map_err(within(path.display()))?
        })
    }

    /// A file that lies at `path`, or will. It may have been edited.
    pub fn new(file: File, path: impl AsRef<Path>) -> Result<Self> {
        // A new block belongs to no ID until it has been written.
        let is_stale = file.format() == Format::Blend && file.is_edited();
        Self::unwritten(if is_stale { File::from_vec(file.to_bytes()?)? } else { file }, path)
    }

    /// As [`Blend::new`], but each block keeps its index. This is enough for custom properties, if no ID was added.
    #[doc(hidden)]
    pub fn unwritten(mut file: File, path: impl AsRef<Path>) -> Result<Self> {
        if file.format() != Format::Blend {
            return Err(Error::new(ErrorKind::UnknownFormat, "this is not a .blend"));
        }
        crate::aliases::use_current_names(&mut file);
        let (mut ids, mut last_library) = (Vec::<Id>::new(), None);
        for block in file.blocks().filter(|block| block.code().len() == 2) {
            let is_placeholder = block.code() == "ID";
            let id = block.visit(|value| {
                let id = value.member("id")?;
                let is_packed =
                    last_library.is_some() && block.code() != "LI" && target(id, "lib")?.is_some();
                Ok::<_, Error>(Id {
                    block: block.index(),
                    whole_name: id.member("name")?.text_bytes()?.into(),
                    flag: int(id, "flag").unwrap_or(0),
                    library: last_library.filter(|_| is_placeholder || is_packed),
                    is_placeholder,
                })
            })?;
            last_library = if block.code() == "LI" { Some(ids.len()) } else { last_library };
            ids.push(id);
        }
        Ok(Self {
            file,
            path: absolute(path.as_ref())?,
            options: OpenOptions::new().on_demand(true),
            is_on_disk: false,
            ids,
            keys: OnceLock::new(),
            all_packed: OnceLock::new(),
        })
    }

    /// Goes on from what [`Blend::set_properties`] returned, as [`Blend::unwritten`] would.
    #[doc(hidden)]
    pub fn keep_properties(&mut self, edited: &crate::Edited) {
        (self.file, self.is_on_disk) = (edited.file.clone(), false);
    }

    /// Has its libraries opened with these options.
    #[must_use]
    pub fn with_options(self, options: &OpenOptions) -> Self {
        Self { options: options.clone(), ..self }
    }

    /// Its blocks. Paths into it may use Blender's current names.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Where it lies, as an absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its IDs, in file order.
    pub fn ids(&self) -> Vec<String> {
        (0..self.ids.len()).map(|id| self.key(id)).collect()
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(crate) fn block(&self, id: usize) -> Block<'_> {
        self.file.block(self.ids[id].block).unwrap_or_else(|| unreachable!("its IDs never change"))
    }

    pub(crate) fn value(&self, id: usize) -> Result<ValueRef<'_>> {
        self.block(id).value()
    }

    /// The ID's own block, and those of its data.
    pub(crate) fn blocks_of(&self, id: usize) -> impl Iterator<Item = Block<'_>> {
        [self.block(id)].into_iter().chain(self.block(id).parts())
    }

    pub(crate) fn id_at(&self, block: usize) -> Option<usize> {
        self.ids.binary_search_by_key(&block, |id| id.block).ok()
    }

    /// The numbers of the IDs with this code.
    pub(crate) fn with_code(&self, code: &'static str) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).filter(move |&id| self.ids[id].code() == code)
    }

    /// The libraries whose data is all in an archive in this file, so that nothing is linked from their own.
    pub(crate) fn all_packed(&self) -> &BTreeSet<usize> {
        self.all_packed.get_or_init(|| {
            let parent = |archive| target(self.value(archive).ok()?, "archive_parent_library").ok()?;
            let mut parents: BTreeSet<_> =
                self.with_code("LI").filter_map(|archive| self.id_at(parent(archive)?)).collect();
            self.ids.iter().filter_map(|id| id.library).for_each(|library| _ = parents.remove(&library));
            parents
        })
    }

    pub(crate) fn active_scene(&self) -> Result<Option<usize>> {
        let shown = self.file.root().map(|root| target(root.value()?, "curscene")).transpose()?.flatten();
        let scenes = shown.and_then(|block| self.id_at(block)).into_iter().chain(self.with_code("SC"));
        Ok(scenes.into_iter().find(|&id| self.ids[id].code() == "SC" && self.ids[id].library.is_none()))
    }

    pub(crate) fn type_name(&self, id: usize) -> &str {
        let listed = || TYPES.iter().find(|row| row.0 == self.ids[id].code());
        match self.ids[id].is_placeholder.then(listed).flatten() {
            Some(&(_, name, other))
                if self.file.schema().find_stored(name).is_none() && !other.is_empty() =>
            {
                other
            }
            Some(row) => row.1,
            None => self.block(id).type_name(),
        }
    }

    pub(crate) fn key(&self, id: usize) -> String {
        let library = self.ids[id].library.map(|library| format!("@{}", self.ids[library].name()));
        format!("{}/{}{}", self.type_name(id), self.ids[id].name(), library.unwrap_or_default())
    }

    pub(crate) fn number_of(&self, key: &str) -> Result<usize> {
        let keys = self.keys.get_or_init(|| {
            let (all, mut numbers) = (self.ids(), HashMap::new());
            for (id, key) in all.iter().enumerate() {
                numbers.entry(key.clone()).and_modify(|twice| *twice = None).or_insert(Some(id));
            }
            Keys { all, numbers }
        });
        keys.numbers.get(key).copied().flatten().map_or_else(|| pick(key, &keys.all), Ok)
    }

    /// As `number_of`, with an error that names the file.
    pub(crate) fn find(&self, key: &str) -> Result<usize> {
        self.number_of(key).map_err(within(self.path.display()))
    }

    pub(crate) fn find_all(&self, wanted: &[impl AsRef<str>]) -> Result<BTreeSet<usize>> {
        wanted.iter().map(|key| self.find(key.as_ref())).collect()
    }

    /// As `find`, for an ID whose data is this file's own.
    pub(crate) fn find_local(&self, key: &str) -> Result<usize> {
        let id = self.find(key)?;
        match self.ids[id].library {
            None => Ok(id),
            Some(library) => {
                let (key, library) = (self.key(id), self.ids[library].name());
                Err(Error::new(ErrorKind::Unsupported, format!("{key} is linked: its data is in {library}")))
            }
        }
    }
}

/// The position of the key that `wanted` names. A linked ID needs its library only to tell it from another.
pub(crate) fn pick(wanted: &str, keys: &[String]) -> Result<usize> {
    let code = |name: &str| {
        let is_called =
            |row: &&(_, &str, &str)| [row.1, row.2].iter().any(|own| own.eq_ignore_ascii_case(name));
        TYPES.iter().find(is_called).filter(|_| !name.is_empty()).map(|row| row.0)
    };
    let fault = |cause: String| Error::new(ErrorKind::Path, cause);
    let Some((ty, name)) = wanted.split_once('/') else {
        let named = keys.iter().filter(|key| key.split_once('/').is_some_and(|key| key.1 == wanted));
        let example = named.map(String::as_str).next().unwrap_or("Object/Cube");
        return Err(fault(format!(
            "`{wanted}` is not an ID: write its type and its name, as in `{example}`"
        )));
    };
    let wanted_code = code(ty);
    let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let is_it = |(own, rest): (&str, &str)| {
            is_match(rest) && (own == ty || wanted_code.is_some_and(|it| code(own) == Some(it)))
        };
        (0..keys.len()).filter(|&at| keys[at].split_once('/').is_some_and(is_it)).collect()
    };
    let mut found = matching(&|rest| rest == name);
    if found.is_empty() {
        found = matching(&|rest| {
            rest.rsplit_once('@').is_some_and(|(own, library)| own == name && library.contains(".blend"))
        });
    }
    match found[..] {
        [at] => Ok(at),
        [] => Err(fault(format!(
            "there is no ID `{wanted}`{}",
            did_you_mean(wanted, keys.iter().map(String::as_str))
        ))),
        [a, b, ..] => Err(fault(format!("`{wanted}` could be `{}` or `{}`", keys[a], keys[b]))),
    }
}
