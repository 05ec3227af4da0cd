//! Every member that holds a path. A new kind of path is a new row.

use Need::{IfThere, Needed, Unread};
use Shape::{File, Folder, Frames, Names, PointCache, Tiles};
use When::{AllPacked, Bits, Code, Null, OneOf, Owner, Starts, Unless};

/// What must hold of the struct, by stored names.
#[derive(Clone, Copy)]
pub(crate) enum When {
    OneOf(&'static str, &'static [i128]),
    Bits(&'static str, i128),
    /// The pointer is null, or this version lacks it.
    Null(&'static str),
    /// The path is not this.
    Unless(&'static str),
    /// The text starts with this.
    Starts(&'static str, &'static str),
    /// The struct is a part of an ID with this code.
    Code(&'static str),
    /// These hold of that ID.
    Owner(&'static [When]),
    /// All that is linked from this library is packed.
    AllPacked,
}

/// Which files a path stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    File,
    /// All that differ from it in the frame number.
    Frames,
    /// One for each of the image's `tiles`.
    Tiles,
    /// All in it.
    Folder,
    /// It is the folder of up to this many names of a strip.
    Names(usize),
    /// Whatever it says, those in the folder that is named after the .blend.
    PointCache,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Needed,
    /// Blender reads it if it is there.
    IfThere,
    /// It is where output goes, or where something once came from.
    Unread,
}

pub(crate) struct Kind {
    pub name: &'static str,
    pub owner: &'static str,
    pub member: &'static str,
    pub shape: Shape,
    pub need: Need,
    pub when: &'static [When],
}

impl Kind {
    /// Whether Blender starts from it to find something. The paths in a packed library start from where that was.
    pub fn is_input(&self) -> bool {
        self.need != Unread || self.owner == "Library"
    }
}

const fn row(
    name: &'static str,
    (owner, member): (&'static str, &'static str),
    (shape, need): (Shape, Need),
    when: &'static [When],
) -> Kind {
    Kind { name, owner, member, shape, need, when }
}

const UNPACKED: When = Null("packedfile");
const VIEWS: When = Bits("flag", 1 << 14);
const NO_PACKED_VIEWS: When = Null("packedfiles.first");

/// Of the rows for one member, the first that holds counts.
#[rustfmt::skip]
pub(crate) const KINDS: &[Kind] = &[
    row("library", ("Library", "name"), (File, Unread), &[Bits("flag", 1), OneOf("archive_parent_library.flag", &[0])]),
    row("library", ("Library", "name"), (File, IfThere), &[UNPACKED, AllPacked]),
    row("library", ("Library", "name"), (File, Needed), &[UNPACKED]),
    row("library", ("Library", "name"), (File, Unread), &[]),
    row("image", ("Image", "name"), (File, Needed), &[OneOf("source", &[0, 1]), UNPACKED, NO_PACKED_VIEWS]),
    row("image", ("Image", "name"), (Frames, Needed), &[OneOf("source", &[2]), UNPACKED, NO_PACKED_VIEWS]),
    row("movie", ("Image", "name"), (File, Needed), &[OneOf("source", &[3]), UNPACKED, NO_PACKED_VIEWS]),
    row("image", ("Image", "name"), (Tiles, Needed), &[OneOf("source", &[6]), UNPACKED, NO_PACKED_VIEWS]),
    row("image", ("Image", "name"), (File, Unread), &[]),
    row("image", ("ImageView", "filepath"), (File, Needed), &[Owner(&[OneOf("source", &[1]), VIEWS, NO_PACKED_VIEWS])]),
    row("image", ("ImageView", "filepath"), (Frames, Needed), &[Owner(&[OneOf("source", &[2]), VIEWS, NO_PACKED_VIEWS])]),
    row("movie", ("ImageView", "filepath"), (File, Needed), &[Owner(&[OneOf("source", &[3]), VIEWS, NO_PACKED_VIEWS])]),
    row("image", ("ImageView", "filepath"), (File, Unread), &[]),
    row("image", ("ImagePackedFile", "filepath"), (File, Unread), &[]),
    row("sound", ("bSound", "name"), (File, Needed), &[UNPACKED, Null("newpackedfile")]),
    row("sound", ("bSound", "name"), (File, Unread), &[]),
    row("font", ("VFont", "name"), (File, Needed), &[UNPACKED, Unless("<builtin>")]),
    row("font", ("VFont", "name"), (File, Unread), &[Unless("<builtin>")]),
    row("volume", ("Volume", "filepath"), (Frames, Needed), &[UNPACKED, OneOf("is_sequence", &[1])]),
    row("volume", ("Volume", "filepath"), (File, Needed), &[UNPACKED]),
    row("volume", ("Volume", "filepath"), (File, Unread), &[]),
    row("clip", ("MovieClip", "name"), (Frames, Needed), &[OneOf("source", &[1])]),
    row("clip", ("MovieClip", "name"), (File, Needed), &[]),
    row("proxy", ("MovieClip", "proxy.dir"), (Folder, IfThere), &[Bits("flag", 3)]),
    row("cache", ("CacheFile", "filepath"), (Frames, Needed), &[OneOf("is_sequence", &[1])]),
    row("cache", ("CacheFile", "filepath"), (File, Needed), &[]),
    row("cache", ("CacheFileLayer", "filepath"), (File, Needed), &[]),
    row("text", ("Text", "name"), (File, Needed), &[]),
    row("strip", ("Sequence", "strip.dir"), (Names(usize::MAX), Needed), &[OneOf("type", &[0])]),
    row("strip", ("Sequence", "strip.dir"), (Names(1), Needed), &[OneOf("type", &[3, 4])]),
    row("proxy", ("StripProxy", "dir"), (Folder, IfThere), &[Bits("storage", 4)]),
    row("proxy", ("StripProxy", "dir"), (Folder, Unread), &[]),
    row("cache", ("MeshCacheModifierData", "filepath"), (File, Needed), &[]),
    row("cache", ("OceanModifierData", "cachepath"), (Folder, Needed), &[]),
    row("cache", ("FluidsimSettings", "surfdataPath"), (Folder, Needed), &[]),
    row("cache", ("FluidModifierData", "domain.cache_directory"), (Folder, Needed), &[Bits("type", 1)]),
    row("cache", ("PointCache", "path"), (Folder, Needed), &[Bits("flag", 0x240)]),
    row("cache", ("PointCache", "path"), (PointCache, Needed), &[Bits("flag", 0x41)]),
    row("cache", ("PointCache", "path"), (PointCache, IfThere), &[Bits("flag", 0x40)]),
    row("cache", ("PointCache", "path"), (Folder, Unread), &[]),
    row("bake", ("NodesModifierData", "simulation_bake_directory"), (Folder, IfThere), &[]),
    row("bake", ("NodesModifierBake", "directory"), (Folder, IfThere), &[]),
    row("script", ("NodeShaderScript", "filepath"), (File, Needed), &[OneOf("mode", &[1])]),
    row("script", ("NodeShaderScript", "filepath"), (File, Unread), &[]),
    row("ies", ("NodeShaderTexIES", "filepath"), (File, Needed), &[OneOf("mode", &[1])]),
    row("ies", ("NodeShaderTexIES", "filepath"), (File, Unread), &[]),
    row("import", ("bNodeSocket", "default_value.value"), (File, Needed),
        &[OneOf("type", &[7]), OneOf("in_out", &[1]), Code("NT"), Owner(&[OneOf("type", &[3])]), OneOf("default_value.subtype", &[1])]),
    row("import", ("IDProperty", "data.pointer.char"), (File, Needed),
        &[Code("OB"), OneOf("type", &[0]), Starts("name", "Socket_"), OneOf("ui_data.base.rna_subtype", &[1])]),
    row("multires", ("Mesh", "ldata.external.filename"), (File, Needed), &[]),
    row("script", ("Camera", "custom_filepath"), (File, Needed), &[]),
    row("icon", ("Brush", "icon_filepath"), (File, Needed), &[]),
    row("voxels", ("VoxelData", "source_path"), (File, Needed), &[OneOf("file_format", &[0, 1])]),
    row("origin", ("LibraryWeakReference", "library_filepath"), (File, Unread), &[]),
    row("output", ("Scene", "r.pic"), (File, Unread), &[]),
    row("output", ("NodeImageMultiFile", "base_path"), (Folder, Unread), &[]),
    row("output", ("DynamicPaintSurface", "image_output_path"), (Folder, Unread), &[]),
];
