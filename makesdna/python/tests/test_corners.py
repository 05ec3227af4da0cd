"""Values that JSON or numpy would misread, in a file that Blender writes."""

import json
import math
from pathlib import Path

import pytest
from conftest import ROOT, in_blender

import makesdna

BUILD = """
import bpy, sys
bpy.ops.wm.read_factory_settings(use_empty=True)
for name, count in [("one", 1), ("two", 2)]:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(1, 2, 3)] * count, [], [])
    obj = bpy.data.objects.new("a much longer name", mesh)
    obj.name = name
    bpy.context.collection.objects.link(obj)
obj.empty_display_type = "CUBE"
for _ in range(3):
    mesh.materials.append(None)
obj.material_slots[1].link = "OBJECT"
obj["all"] = {"far": float("-inf"), "word": "NaN", "raw": b"\\0a", "to": bpy.data.objects["one"],
              "a": {"id": "Object/one"}, "b": {"bytes": "10"}, "c": {"group": {"float": "NaN"}}}
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
"""
READ = """
import bpy, json, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[-1])
json.dump([repr(obj["all"].to_dict()) for obj in bpy.data.objects], open(sys.argv[-1] + ".json", "w"))
"""


@pytest.fixture
def corners(studios, tmp_path):
    def run(script):
        (tmp_path / "script.py").write_text(script)
        in_blender(studios[402][0], tmp_path / "script.py", tmp_path / "corners.blend")

    run(BUILD)
    return makesdna.open(tmp_path / "corners.blend"), run


def test_an_array_has_its_shape_and_type_whatever_it_holds(corners):
    file = corners[0]
    shapes = [file.array(mesh.vdata.layers["position"].data).shape for mesh in file.Mesh]
    assert shapes == [(1, 3), (2, 3)]
    assert file.array("Object[*].empty_drawtype").tolist() == file.get("Object[*].empty_drawtype") == [2, 5]
    assert file.array('Object["two"].matbits[*]')[:3].tolist() == [0, 1, 0]
    assert file.get("Image[*].filepath") == []


def test_a_text_in_an_array_ends_at_its_nul(corners):
    file = corners[0]
    assert any(file.get('Object["two"].id.name[*]')[6:])
    assert file.array("Object[*].id.name").tolist() == file.array("Object[*].id")["name"].tolist() == [b"OBone", b"OBtwo"]
    path = "Scene[0].display_settings"
    file.set(f"{path}.display_device[20]", 7)
    assert file.array(path) == b"sRGB"


def test_an_array_that_is_assigned_back_keeps_the_bytes_after_a_nul():
    file, path = makesdna.open(ROOT / "tests/fixtures/format1.sdna"), "Save[0].player"
    file.set(f"{path}.name[1]", 0)
    player = file.array(path).copy()
    assert player["name"] == b"W"
    player["health"] = 3
    file.set_array(path, player)
    assert file.get(f"{path}.health") == 3 and bytes(file.get(f"{path}.name[*]")).startswith(b"W\0nderer")


def test_floats_that_json_lacks_are_floats(corners):
    file = corners[0]
    file.Object["one"].loc = [math.inf, math.nan, 0]
    assert file.Object["one"].loc[0] == math.inf and math.isnan(file.get('Object["one"].loc[1]'))


def test_properties_keep_their_types_and_the_nodes(corners):
    file, run = corners
    values = file.properties("Object/two")
    assert values["all"] == {
        "far": -math.inf,
        "word": "NaN",
        "raw": b"\0a",
        "to": makesdna.Pointer("Object/one"),
        "a": {"id": "Object/one"},
        "b": {"bytes": "10"},
        "c": {"group": {"float": "NaN"}},
    }
    for obj in file.Object:
        file.set_properties(f"Object/{obj.id.name[2:]}", values if obj.id.name == "OBone" else {"path": Path("a")})
    file.Object["two"].id.properties.data.group["path"] = "b"
    assert file.properties("Object/two")["path"] == "b"
    file.save(file.path)
    run(READ)
    one, two = json.loads(Path(f"{file.path}.json").read_text())
    assert one == two and "'far': -inf" in one
