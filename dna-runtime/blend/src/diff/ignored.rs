//! What is no change in a .blend: members that Blender fills while it runs, and the state of its windows.

use dna_runtime::ValueRef;
use dna_runtime::sdna::{Member, Struct};

use crate::members::has_bits;

/// A struct, and the members that do not count. `*` is any struct.
#[rustfmt::skip]
const MEMBERS: &[(&str, &str)] = &[
    ("*", "next prev preview owner_id session_uid session_uuid gpumaterial drawdata batch_cache"),
    ("ID", "name newid lib us tag icon_id recalc recalc_up_to_undo_push recalc_after_undo_push orig_id py_instance"),
    ("Library", "filepath filepath_abs filename versionfile subversionfile tag temp_index tot parent"),
    ("IDOverrideLibraryProperty", "tag rna_prop_type"),
    ("IDOverrideLibraryPropertyOperation", "tag"),
    ("Object", "obmat imat object_to_world world_to_object constinv imat_ren base_flag base_local_view_bits recalc ctime bb"),
    ("Object", "lastDataMask customdata_mask"),
    ("bPoseChannel", "chan_mat pose_mat disp_mat disp_tail_mat constinv pose_head pose_tail draw_data temp orig_pchan"),
    ("bPoseChannel", "bbone_prev_cache constflag selectflag"),
    ("bPose", "ctime chanhash chan_array ikdata"),
    ("bConstraint", "lin_error rot_error ui_expand_flag"),
    ("ModifierData", "error scene execution_time ui_expand_flag layout_panel_open_flag stackindex orig_modifier_data"),
    ("CustomData", "typemap maxlayer totsize pool"),
    ("CustomDataLayer", "offset sharing_info"),
    ("AttributeArray", "sharing_info"),
    ("Mesh", "poly_offsets_sharing_info bb"),
    ("Key", "ctime"),
    ("Curve", "ctime disp bb"),
    ("FCurve", "curval prev_norm_factor prev_offset color"),
    ("ChannelDriver", "curval expr_comp expr_simple"),
    ("DriverVar", "curval"),
    ("AnimData", "driver_array recalc"),
    ("NlaStrip", "strip_time orig_strip"),
    ("bNodeTree", "update is_updating done init cur_index view_center typeinfo execdata previews interface_type"),
    ("bNode", "type typeinfo totr prvr butr done level lasty menunr stack_index nr update height miniwidth tmp_flag need_exec"),
    ("bNode", "preview_xsize preview_ysize block ssr_id sss_id original offsetx offsety anim_init_locx anim_ofsx exec"),
    ("bNode", "internal_links new_node branch_tag iter_flag changed_flag"),
    ("bNodeSocket", "typeinfo locx locy stack_index stack_type ns link total_inputs cache new_sock own_index to_index"),
    ("bNodeSocket", "changed_flag display_shape"),
    ("CurveMapping", "changed_timestamp bwmul sample"),
    ("CurveMap", "range mintable maxtable ext_in ext_out premul_ext_in premul_ext_out table premultable"),
    ("CurveProfile", "changed_timestamp table segments"),
    ("Image", "lastused lastframe lastupdate ok gpuflag gpuframenr gpu_pass gpu_layer gpu_view last_render_slot"),
    ("ImageTile", "ok"),
    ("ImageUser", "scene framenr ok multi_index"),
    ("Material", "tot_slots texpaintslot paint_active_slot paint_clone_slot"),
    ("Text", "curl curc sell selc undo_buf undo_pos undo_len compiled mtime"),
    ("Collection", "tag object_cache object_cache_instanced parents"),
    ("ViewLayer", "object_bases basact stats"),
    ("Scene", "customdata_mask customdata_mask_modal stats fps_info depsgraph_hash lay_updated recalc"),
    ("SceneEEVEE", "light_cache_info"),
    ("Sequence", "startdisp enddisp tmp lib scene_sound"),
    ("ParticleEditSettings", "scene object paintcursor"),
    ("Paint", "cavity_curve num_input_samples paint_cursor"),
    ("UnifiedPaintSettings", "last_rake last_rake_angle tex_mouse mask_tex_mouse pixel_radius initial_pixel_radius"),
    ("ParticleSettings", "trail_count"),
    ("ParticleSystem", "cfra tree_frame bvhtree_frame imat totcached totchildcache recalc"),
    ("PointCache", "last_exact last_valid simframe info"),
];

/// A struct and a member, with the bits that do not count.
#[rustfmt::skip]
const BITS: &[(&str, &str, i128)] = &[
    ("Object", "transflag", 0x4 | 0x800), ("bNodeSocket", "flag", 0x4 | 0x8), ("bNodeLink", "flag", 0xf),
    ("Collection", "flag", 0x10 | 0x40), ("Mesh", "texflag", 0x2), ("Curve", "texflag", 0x2), ("bPose", "flag", 0x1 | 0x8 | 0x20 | 0x80),
    ("bPoseChannel", "flag", 0x7 | 0x200 | 0x400 | 0x2000 | 0x4000 | 0x8000), ("ChannelDriver", "flag", 0x1 | 0x8 | 0x10 | 0x20),
    ("DriverTarget", "flag", 0x10), ("FCurve", "flag", 0x400), ("bConstraint", "flag", 0x4), ("Text", "flags", 0x1),
    ("PointCache", "flag", 0x2 | 0x4 | 0x100 | 0x4000),
];

pub(super) fn is_ignored(owner: Struct<'_>, member: Member<'_>) -> bool {
    let name = member.stored_name();
    let is_padding = name
        .trim_start_matches('_')
        .strip_prefix("pad")
        .is_some_and(|rest| rest.len() <= 2 || rest.starts_with('_'));
    let rows = MEMBERS.iter().filter(|row| row.0 == "*" || row.0 == owner.stored_name());
    is_padding
        || name.contains("runtime")
        || member.is_function_pointer()
        || rows.flat_map(|row| row.1.split(' ')).any(|listed| listed == name)
}

/// Whether a member that Blender only sometimes works out itself is such a one now.
pub(super) fn is_derived(owner: ValueRef<'_>, ty: Struct<'_>, member: Member<'_>) -> bool {
    match (ty.stored_name(), member.stored_name()) {
        ("Mesh" | "Curve" | "MetaBall", "loc" | "size") => has_bits(owner, "texflag", 1),
        // Unless it is baked.
        ("PointCache", "mem_cache" | "totpoint") => !has_bits(owner, "flag", 1),
        _ => false,
    }
}

pub(super) fn ignored_bits(owner: Struct<'_>, member: Member<'_>) -> i128 {
    BITS.iter()
        .find(|row| (row.0, row.1) == (owner.stored_name(), member.stored_name()))
        .map_or(0, |row| row.2)
}

/// Blender turns the slashes of these round when it opens a file.
pub(super) fn is_path(owner: Struct<'_>, member: Member<'_>) -> bool {
    let is_last = |path: &str| path.rsplit('.').next() == Some(member.stored_name());
    crate::external::KINDS
        .iter()
        .any(|kind| is_last(kind.member) && (kind.owner == owner.stored_name() || kind.member.contains('.')))
}

/// Whether the order of such elements means nothing.
pub(super) fn is_unordered(element: Struct<'_>) -> bool {
    matches!(
        element.stored_name(),
        "bNode" | "bNodeLink" | "IDProperty" | "IDOverrideLibraryProperty" | "CustomDataLayer" | "Attribute"
    )
}
