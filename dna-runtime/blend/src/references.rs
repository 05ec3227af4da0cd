//! The pointers from one ID to others, and which of them make it a user.

use std::collections::HashMap;

use dna_runtime::Result;
use dna_runtime::file::Link;
use dna_runtime::sdna::{Member, Struct};

use crate::blend::Blend;

/// A struct and a member. Either may be `*`, and the struct may be a `*` and the end of its name.
type Place = (&'static str, &'static str);

/// These point back to an owner, or were only of use while Blender ran.
#[rustfmt::skip]
const NO_REFERENCES: &[Place] = &[
    ("ID", "*"), ("*", "owner_id"), ("Key", "from"), ("Object", "proxy_from"), ("Library", "parent"),
    ("IDOverrideLibrary", "hierarchy_root"), ("IDOverrideLibrary", "storage"), ("wmWindow", "screen"),
    ("ImageUser", "scene"), ("*ModifierData", "scene"), ("MovieClipUser", "*"), ("Scene", "obedit"),
    ("ParticleEditSettings", "scene"), ("ParticleEditSettings", "object"),
    ("WorkSpaceDataRelation", "*"), ("WorkSpaceInstanceHook", "temp_workspace_store"),
];

/// Only these keep an object or a scene from being purged.
#[rustfmt::skip]
const USERS_OF_OBJECTS: &[Place] = &[
    ("CollectionObject", "ob"), ("GroupObject", "ob"), ("bPoseChannel", "custom"), ("IDPropertyData", "pointer"),
    ("bNode", "id"), ("bNodeSocketValueObject", "value"), ("NodesModifierDataBlock", "id"), ("MaskParent", "id"),
    ("IDOverrideLibrary", "reference"), ("GreasePencilLayer", "parent"), ("XrSessionSettings", "base_pose_object"),
    ("VolumeDisplaceModifierData", "texture_map_object"),
];

/// Any pointer keeps an ID of another type, but these.
#[rustfmt::skip]
const NOT_USERS: &[Place] = &[
    ("DriverTarget", "id"), ("KS_Path", "id"), ("IDOverrideLibraryPropertyOperation", "*"), ("LayerCollection", "*"),
    ("Mesh", "texcomesh"), ("Brush", "toggle_brush"), ("BrushClone", "image"), ("FreestyleModuleConfig", "script"),
    ("*", "collision_group"), ("*", "force_group"), ("*", "fluid_group"), ("*", "effector_group"), ("*", "brush_group"),
    ("ClothCollSettings", "group"), ("LightProbe", "visibility_grp"), ("*", "source_collection"), ("*ViewerPathElem", "*"),
];

/// Blender does not save an ID without a user, so other pointers than these dangle in sound files.
#[rustfmt::skip]
pub(crate) const ALWAYS_SAVED: &[Place] = &[
    ("CollectionObject", "ob"), ("CollectionChild", "collection"), ("*", "mat"), ("*", "key"), ("Scene", "world"),
    ("Object", "dup_group"), ("Object", "parent"), ("AnimData", "action"), ("bNode", "id"), ("ParticleSystem", "part"),
    ("Tex", "ima"), ("Speaker", "sound"), ("IDOverrideLibrary", "reference"), ("NodesModifierData", "node_group"),
];

/// Where a pointer is declared.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub owner: Struct<'a>,
    pub member: Member<'a>,
    is_run_time: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Reference<'a> {
    pub target: usize,
    pub site: Site<'a>,
    /// Blender counts it as a user.
    pub is_user: bool,
}

impl<'a> Site<'a> {
    fn at(mut owner: Struct<'a>, offset: usize) -> Option<Self> {
        let (mut offset, mut is_run_time) = (offset.checked_rem(owner.size())?, false);
        loop {
            let member = owner.members().find(|member| member.range().contains(&offset))?;
            is_run_time |= member.name().contains("runtime") || member.is_padding();
            let Some(inner) = member.embedded() else { return Some(Self { owner, member, is_run_time }) };
            (owner, offset) = (inner, (offset - member.offset()).checked_rem(inner.size())?);
        }
    }

    pub fn is_in(self, places: &[Place]) -> bool {
        let (owner, member) = (self.owner.stored_name(), self.member.stored_name());
        places.iter().any(|place| {
            (place.1 == "*" || place.1 == member)
                && place.0.strip_prefix('*').map_or(place.0 == owner, |end| owner.ends_with(end))
        })
    }

    /// Whether Blender reads it.
    pub fn has_meaning(self) -> bool {
        !self.is_run_time && !self.is_in(NO_REFERENCES)
    }
}

impl Blend {
    /// Calls `visit` with each pointer of an ID that `is_wanted`, and the member that it is, or is an element of.
    pub(crate) fn for_each_site<'a>(
        &'a self,
        id: usize,
        is_wanted: impl Fn(&Link<'a>) -> bool,
        mut visit: impl FnMut(Link<'a>, Site<'a>),
    ) -> Result<()> {
        let mut to_raw = HashMap::<usize, (Struct<'a>, usize)>::new();
        self.block(id).for_each_link(|link| {
            let own = link.holder.struct_type().map(|ty| (ty, link.offset));
            let Some((ty, offset)) = own.or_else(|| to_raw.get(&link.holder.index()).copied()) else {
                return Ok(());
            };
            if let Some(raw) = link.target.filter(|target| target.struct_type().is_none()) {
                to_raw.entry(raw.index()).or_insert((ty, offset));
            }
            is_wanted(&link)
                .then(|| Site::at(ty, offset))
                .flatten()
                .into_iter()
                .for_each(|site| visit(link, site));
            Ok(())
        })
    }

    /// What a screen shows does not count.
    pub(crate) fn references(&self, id: usize) -> Result<Vec<Reference<'_>>> {
        let mut references = Vec::new();
        if self.ids[id].is_placeholder || self.ids[id].code() == "SR" {
            return Ok(references);
        }
        let is_to_id = |link: &Link<'_>| link.target.is_some_and(|target| target.is_top_level());
        self.for_each_site(id, is_to_id, |link, site| {
            let target =
                link.target.and_then(|target| self.id_at(target.index())).filter(|_| site.has_meaning());
            references.extend(target.map(|target| Reference {
                target,
                site,
                is_user: self.counts(site, target),
            }));
        })?;
        Ok(references)
    }

    fn counts(&self, site: Site<'_>, target: usize) -> bool {
        match (self.ids[target].code(), self.file.version()) {
            ("OB", ..280) if site.is_in(&[("Base", "object")]) => true,
            ("BR", 403..) if site.is_in(&[("Paint", "*")]) => false,
            ("OB" | "SC", _) => site.is_in(USERS_OF_OBJECTS),
            _ => !site.is_in(NOT_USERS),
        }
    }
}
