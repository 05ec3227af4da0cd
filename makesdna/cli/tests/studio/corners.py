"""Writes files to OUT_DIR with packed libraries, stereo views, caches, rigid bodies, overrides and drivers."""

import json
import sys
from pathlib import Path

import bpy

root = Path(sys.argv[-1]).resolve()
root.mkdir(parents=True)
data = bpy.data


def save(name):
    bpy.context.view_layer.update()
    bpy.ops.wm.save_as_mainfile(filepath=str(root / name), compress=False, relative_remap=False)


def start(name):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    save(name)
    return bpy.context.scene


def cube(name):
    bpy.ops.mesh.primitive_cube_add()
    made = bpy.context.object
    made.name = made.data.name = name
    return made


def picture(name):
    made = data.images.new("new", 2, 2)
    made.filepath_raw = str(root / name)
    made.file_format = "PNG"
    made.save()
    data.images.remove(made)
    return f"//{name}"


def link(kind, name):
    with data.libraries.load(str(root / "library.blend"), link=True, relative=True) as (_, target):
        setattr(target, kind, [name])
    return getattr(target, kind)[0]


start("library.blend")
cube("Face").shape_key_add()
cube("Box")
bpy.ops.rigidbody.object_add()
save("library.blend")

start("packed.blend").collection.objects.link(link("objects", "Face"))
bpy.ops.file.pack_libraries()
save("packed.blend")

start("override.blend")
cube("Own").data = link("meshes", "Face").override_create()
cube("Last")  # Damage after a mesh takes that mesh with it.
save("override.blend")

if hasattr(data, "pack_linked_ids_hierarchy"):
    start("archive.blend")
    cube("Own").data = data.pack_linked_ids_hierarchy(link("meshes", "Box"))
    save("archive.blend")

start("world.blend")
cube("Floor")
bpy.ops.rigidbody.object_add()
data.scenes.new("Other")
save("world.blend")
data.objects["Floor"].hide_set(True)
save("hidden.blend")

scene = start("stereo.blend")
scene.render.use_multiview = True
for name in ("eye_R.png", "cut_R.png"):
    picture(name)
image = data.images.load(picture("eye_L.png"))
image.use_fake_user = image.use_multiview = True
image.views_format = "INDIVIDUAL"
image.reload()
editor = scene.sequence_editor_create()
strip = (editor.strips if hasattr(editor, "strips") else editor.sequences).new_image("cut", picture("cut_L.png"), 1, 1)
strip.use_multiview = True
strip.views_format = "INDIVIDUAL"
save("stereo.blend")

scene = start("cloth.blend")
cache = cube("Sheet").modifiers.new("Cloth", "CLOTH").point_cache
cache.use_disk_cache = True
cache.frame_end = 2
bpy.ops.ptcache.bake_all(bake=True)
(root / "blendcache_cloth/4F74686572_000001_00.bphys").write_text("another object's")
save("cloth.blend")

if bpy.app.version >= (5, 0):
    start("import.blend")
    tree = data.node_groups.new("Import", "GeometryNodeTree")
    socket = tree.interface.new_socket("Path", socket_type="NodeSocketString")
    socket.subtype = "FILE_PATH"
    modifier = cube("Own").modifiers.new("Import", "NODES")
    modifier.node_group = tree
    modifier[tree.interface.items_tree[0].identifier] = picture("input.png")
    save("import.blend")

start("drivers.blend")
simple = {}
for expression in [
    "sin(frame) * (1 + 2)", "max(1, frame, 3)", "clamp(frame)", "log(frame, 2)", "1 if not (frame) else 2e-3",
    "sin (frame)", "sin(1, 2)", "min()", "round(frame, 2)", "(1, 2)", "sin", "frame ** 2", "frame // 2", "clamp(1, 2)",
    "len(frame)", "(frame",
]:
    curve = cube(expression).driver_add("location", 0)
    curve.mute = True
    driver = curve.driver
    driver.expression = expression
    simple[f"Object/{expression}"] = driver.is_simple_expression
save("drivers.blend")
(root / "drivers.json").write_text(json.dumps(simple))
