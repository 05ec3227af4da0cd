"""Writes OUT_DIR/all.blend, with the kinds of paths, users and properties that a small shot lacks."""

import sys
from pathlib import Path

import bpy

root = Path(sys.argv[-1]).resolve()
data = bpy.data


def file(path, text="x"):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)
    return f"//{path}"


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(root / name), compress=False, relative_remap=False)


def start(name):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    save(name)


def thing(name, own=None, placed=True):
    if own is None:
        own = data.meshes.new(name)
        own.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    made = data.objects.new(name, own)
    if placed:
        bpy.context.scene.collection.objects.link(made)
    return made


def image(name, path, source="FILE"):
    made = data.images.new(name, 4, 4)
    made.source = source
    made.filepath_raw = path
    made.use_fake_user = True
    return made


def link(name, kind, wanted):
    with data.libraries.load(str(root / name), link=True, relative=True) as (_, target):
        setattr(target, kind, [wanted])
    return getattr(target, kind)[0]


# Two libraries that link from each other.
root.mkdir(parents=True, exist_ok=True)
start("a.blend")
for name in ("FromA", "BackToA"):
    material = data.materials.new(name)
    material.use_fake_user = True
    material["picture"] = image(name, file(f"maps/{name}.png"))
save("a.blend")
start("b.blend")
data.materials.new("FromB").use_fake_user = True
data.materials["FromB"]["next"] = link("a.blend", "materials", "BackToA")
save("b.blend")
bpy.ops.wm.open_mainfile(filepath=str(root / "a.blend"))
data.materials["FromA"]["next"] = link("b.blend", "materials", "FromB")
save("a.blend")

start("packed.blend")
thing("Linked").data.materials.append(link("a.blend", "materials", "FromA"))
bpy.ops.file.pack_libraries()
save("packed.blend")

start("all.blend")
scene = bpy.context.scene
thing("Linked").data.materials.append(link("a.blend", "materials", "FromA"))

image("drive", "C:\\maps\\drive.png")
image("movie", file("movies/a.mov"), "MOVIE")
image("gaps", "//frames/v2_0001.exr", "SEQUENCE")
for frame in ("v2_0002", "v2_0100", "v3_0002"):
    file(f"frames/{frame}.exr")
file("maps/tile_u1_v1.png")
tiled = data.images.new("tiled", 4, 4, tiled=True)
tiled.source = "FILE"
tiled.filepath_raw = "//maps/tile_<UVTILE>.png"
tiled.source = "TILED"
tiled.tiles.new(1012)
tiled.use_fake_user = True
volume = data.volumes.new("smoke")
volume.filepath, volume.is_sequence, volume.use_fake_user = file("vdb/smoke_001.vdb"), True, True
file("vdb/smoke_002.vdb")
data.texts.load(str(root / file("scripts/outside.py", "pass\n")[2:]))
data.texts.new("../../startup.py").use_module = True

nodes = data.materials.new("Nodes")
nodes.use_nodes = True
ies = nodes.node_tree.nodes.new("ShaderNodeTexIES")
ies.mode, ies.filepath = "EXTERNAL", file("lights/spot.ies")
script = nodes.node_tree.nodes.new("ShaderNodeScript")
script.mode, script.filepath = "EXTERNAL", "//shaders/lost.osl"
group = data.node_groups.new("Shared", "ShaderNodeTree")
nodes.node_tree.nodes.new("ShaderNodeGroup").node_tree = group

hero = thing("Hero")
hero.data.materials.append(nodes)
hero.shape_key_add(name="Basis")
hero.shape_key_add(name="Smile").data[0].co.z = 1
for frame in (1, 9):
    hero.keyframe_insert("location", frame=frame)
hero.vertex_groups.new(name="top").add([0, 1], 0.5, "REPLACE")
hero.modifiers.new("Bumps", "DISPLACE").texture = data.textures.new("Bumps", "CLOUDS")
hero.modifiers["Bumps"].strength = 0
hero.driver_add("scale", 0).driver.expression = "len(str(frame))"
for name, value in {"bytes": b"a\0b", "none": [], "nested": [[1, 2], [0.5]], "rows": [{"a": 1}, {"b": "x"}]}.items():
    hero[name] = value

bake = thing("Sea").modifiers.new("Sea", "OCEAN")
bake.filepath, bake.resolution = "//ocean/", 1
bake.show_viewport = False
file("ocean/disp_0001.exr")
file("ocean/deep/foam_0001.exr")

# What only these point to has no user, whatever else it has.
orphan = thing("Orphan", placed=False)
holder = data.collections.new("Holder")
holder.objects.link(orphan)
loop = data.materials.new("Loop")
loop["other"] = data.materials.new("LoopBack")
loop["other"]["other"], loop["holds"] = loop, holder
thing("Child").parent = orphan
hero.constraints.new("COPY_SCALE").target = orphan
kept = thing("Kept", placed=False)
hero["friend"] = kept
instanced = data.collections.new("Instanced")
instanced.objects.link(thing("Inside", placed=False))
empty = data.objects.new("Instance", None)
empty.instance_type, empty.instance_collection = "COLLECTION", instanced
scene.collection.objects.link(empty)
outer, inner = data.collections.new("Outer"), data.collections.new("Inner")
scene.collection.children.link(outer)
outer.children.link(inner)
inner.objects.link(thing("Word", data.curves.new("Word", "FONT"), placed=False))
thing("Dust").modifiers.new("Dust", "PARTICLE_SYSTEM")
data.scenes.new("Second").collection.objects.link(hero)

if bpy.app.version >= (5, 0):
    tree = data.node_groups.new("Import", "GeometryNodeTree")
    tree.nodes.new("GeometryNodeImportOBJ").inputs[0].default_value = file("models/rock.obj")
    tree.use_fake_user = True
    thing("Lens", data.cameras.new("Lens")).data.custom_filepath = file("shaders/lens.osl")
save("all.blend")
