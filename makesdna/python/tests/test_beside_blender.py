"""Values as `bpy` has them."""

import hashlib
import json

import numpy as np
import pytest
from conftest import SHOT, in_blender, tool

import makesdna

POSITIONS = {
    304: "mvert[*].co",
    402: 'vdata.layers["position"].data',
    500: 'attribute_storage.dna_attributes["position"].data.data.float',
}


def ask(python, path, folder):
    in_blender(python, tool("ask_blender.py"), path, folder / "answer.json")
    return json.loads((folder / "answer.json").read_text())


def checksum(array):
    return hashlib.sha256(np.ascontiguousarray(array, "f4")).hexdigest()[:16]


@pytest.mark.parametrize("version", POSITIONS)
def test_what_is_read_agrees(studios, version, tmp_path):
    python, root = studios[version]
    file, answer = makesdna.open(root / SHOT), ask(python, root / SHOT, tmp_path)
    local = {name: facts for name, facts in answer["objects"].items() if "@" not in name}
    assert {obj.id.name[2:]: obj.loc for obj in file.Object} == {name: it["location"] for name, it in local.items()}
    assert dict(zip(file.get("Object[*].id.name"), file.array("Object[*].loc").tolist(), strict=True)) == {
        f"OB{name}": facts["location"] for name, facts in local.items()
    }
    for mesh in file.Mesh:
        name = mesh.id.name[2:]
        assert checksum(file.array(f'Mesh["{name}"].{POSITIONS[version]}')) == answer["meshes"][name]["positions"]
    rows = makesdna.dependencies(root / SHOT)
    assert sorted({row.path for row in rows if row.missing}) == answer["dependencies"]["missing"]
    assert sorted({row.path for row in rows if not row.missing}) == answer["dependencies"]["files"]
    assert file.unused() == answer["unused"]
    assert file.users("Material/Wood") == answer["users"]["Material/Wood"]
    expected = answer["properties"]["Object/Crate"]
    expected["look_at"] = makesdna.Pointer(expected["look_at"]["id"])
    assert file.properties("Object/Crate") == expected


@pytest.mark.parametrize("version", POSITIONS)
def test_blender_sees_what_is_written(studios, version, tmp_path):
    python, root = studios[version]
    file, expected = makesdna.open(root / SHOT), ask(python, root / SHOT, tmp_path)
    path = f'Mesh["CrateCopy"].{POSITIONS[version]}'
    moved = file.array(path) * 2 + 1
    file.set(path, moved)
    file.Object["Crate"].loc = np.array([7, 8, 9])
    file.Object["Key"].parent = file.Object["Camera"]
    file.Object["Crate"].id.properties.data.group["weight"] = 4.5
    file.set_properties("Object/Crate", {"raw": b"\0a", "tint": np.float32([1, 0.5])}, remove="note")
    file.save((root / SHOT).with_name("written.blend"))
    file.pack(tmp_path / "farm", project=root)

    mesh = expected["meshes"]["CrateCopy"]
    mesh["positions"] = checksum(moved)
    mesh["attributes"].update({"position": checksum(moved)} if "position" in mesh["attributes"] else {})
    expected["objects"]["Crate"]["location"] = [7, 8, 9]
    expected["objects"]["Key"]["parent"] = "Object/Camera"
    expected["properties"]["Object/Crate"].update(weight=4.5, raw={"bytes": "0061"}, tint=[1, 0.5])
    del expected["properties"]["Object/Crate"]["note"]
    for written in [(root / SHOT).with_name("written.blend"), tmp_path / "farm" / SHOT]:
        found = ask(python, written, tmp_path)
        for key in ["errors", "meshes", "objects", "properties"]:
            assert found[key] == expected[key]
    (root / SHOT).with_name("written.blend").unlink()
