"""Imports each exported motion in a folder, and writes where Blender has its bones and camera on every frame."""

import builtins
import io
import json
import sys
from pathlib import Path

import bpy
import numpy
from mathutils import Euler, Vector

# Blender 3.4's importers use a name of numpy's and a mode of `open` that Debian's Python no longer has.
numpy.bool = bool
builtins.open = lambda file, mode="r", *rest, **options: io.open(file, mode.replace("U", ""), *rest, **options)  # noqa: SIM115, UP020


def places(path, frames):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    if path.suffix == ".glb":
        bpy.ops.preferences.addon_enable(module="io_scene_gltf2")
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        bpy.ops.preferences.addon_enable(module="io_anim_bvh")
        bpy.ops.import_anim.bvh(filepath=str(path))
    (armature,) = (item for item in scene.objects if item.type == "ARMATURE")
    cameras = [item for item in scene.objects if item.type == "CAMERA"]
    for frame in range(frames):
        scene.frame_set(frame + (path.suffix == ".bvh"))
        pose = {bone.name: (armature.matrix_world @ bone.head).xzy[:] for bone in armature.pose.bones}
        for camera in cameras:
            pose["eye"] = camera.matrix_world.translation.xzy[:]
            pose["ahead"] = (camera.matrix_world @ Vector((0, 0, -45))).xzy[:]
            # The dance's camera, as Blender's MMD add-on hangs it from an empty at its target.
            x, y, z = (angle * frame / 60 for angle in (0.4, 2.0, -0.3))
            turn = Euler((x, z, y), "YXZ").to_matrix()
            pose["expected eye"] = (Vector((1, 2, 10)) + turn @ Vector((0, -45, 0))).xzy[:]
            pose["up"] = (camera.matrix_world.to_3x3() @ Vector((0, 1, 0)))[:]
            pose["expected up"] = (turn @ Vector((0, 0, 1)))[:]
        yield pose


for argument in sys.argv[-2:]:
    exported = Path(argument)
    Path(f"{exported}.json").write_text(json.dumps(list(places(exported, 61))))
