"""Paths, nodes, arrays and errors."""

import ctypes
import gc
import json
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, SHOT, command

import makesdna


def test_get_gives_what_the_command_prints(shot):
    derived, saved = ROOT / "tests/fixtures/format2_derived.sdna", ROOT / "tests/fixtures/format1_be32_zstd.sdna"
    for path, question in [(shot, "Object[*].id"), (derived, "Save[0]"), ("dance.vmd", "VmdMorphFrame[*]")]:
        printed = json.loads(command("get", path, question).stdout)
        assert makesdna.open(path).get(question) == makesdna.open(Path(path).read_bytes()).get(question) == printed
    assert makesdna.open("dance.vmd").VmdMorphFrame[1].name == "あ"
    assert makesdna.open(saved).to_bytes() == saved.read_bytes()


def test_nodes_can_be_explored(shot):
    file = makesdna.open(shot)
    crate = file.Object["Crate"]
    assert "Object" in dir(file) and "loc" in dir(crate) and "Crate" in file.Object and "Crat" not in file.Object
    assert repr(crate).startswith("<Object 'Crate': id, ") and "12 element(s): 'Billboard', " in repr(file.Object)
    assert crate.data == file.Mesh["Crate"] != file.Mesh["Flag"] and len({obj.data for obj in file.Object}) > 8
    assert file.Object[-1] == list(file.Object)[11] and file.Object[1:3] == list(file.Object)[1:3]
    assert file.get(crate.modifiers[0].modifier)["name"] == "Bevel" and not file.Object["Key"].modifiers
    with pytest.raises(AttributeError, match="did you mean `loc`"):
        crate.lco = 1
    with pytest.raises(KeyError, match="did you mean"):
        file.Object["Crat"]
    with pytest.raises(IndexError):
        file.Object[12]

    file.remove('Object["Billboard"]')
    crate.loc = [4, 5, 6]
    assert file.get('Object["Crate"].loc') == crate.loc == [4, 5, 6]
    file.rename("Object/Crate", "Box")
    with pytest.raises(makesdna.RefusedError, match="look it up again"):
        crate.loc = [0, 0, 0]


def test_derived_values_can_be_explored():
    save = makesdna.open(ROOT / "tests/fixtures/format2_derived.sdna").Save[0]
    assert list(save.pet.tricks) == ["roll", "sit"] and save.pet.tricks["sit"] == 3
    assert save.quests[1] == {"Find": "the well"} and np.asarray(save.player.position).tolist() == [8, 0.2, 0.3]
    item = save.items[1]
    item.maker, item.count = "Bo", 9
    assert (save.items[1].maker, save.items[1].count) == ("Bo", 9)


def test_an_array_shares_the_files_memory_and_outlives_it(studios):
    file, path = makesdna.open(studios[304][1] / SHOT), 'Mesh["Crate"].mvert[*].co'
    points, expected = file.array(path), file.get(path)
    assert points.strides == (16, 4) and np.shares_memory(points, file.array('Mesh["Crate"].mvert'))
    with pytest.raises(ValueError):
        points.flags.writeable = True
    file.set_array(path, 5)
    edited = file.array(path)
    file.set(path, [6, 6, 6])
    file.close()
    del file
    gc.collect()
    _litter = [bytearray(b"\xff" * size) for size in range(1, 1 << 20, 4099)]
    assert points.tolist() == expected and (edited == 5).all()


def test_arrays_are_assigned_only_where_they_fit(shot):
    file = makesdna.open(shot)
    file.set_array('Mesh["Ground"].vdata.layers["wet_copy"].data', [1, 2, 3, 4])
    assert file.array('Mesh["Ground"].vdata.layers["wet"].data').tolist() == [0.125, 0.25, 0.5, 1]
    file.set("Object[*].loc[2]", np.arange(12))
    assert file.get("Object[*].loc[2]") == list(range(12))
    for path, values in [
        ("Object[*].type", 70000),
        ("Object[*].type", 0.5),
        ("Object[*].loc", 1e300),
        ("Object[*].loc", [1, 2]),
        ("Object[*].loc", "a"),
        ("Object[*].id", file.array("Object[*].id")),
    ]:
        with pytest.raises(makesdna.RefusedError):
            file.set_array(path, values)
    with pytest.raises(makesdna.RefusedError, match="another type or length"):
        file.array('Mesh[*].vdata.layers["position"].data')


def test_no_value_and_no_thread_crashes_it(shot):
    file, loop = makesdna.open(shot), []
    loop.append(loop)
    with pytest.raises(RecursionError):
        file.set("Object[0].loc", loop)
    with pytest.raises(TypeError):
        file.set("Object[0].loc", object())
    with pytest.raises(makesdna.RefusedError, match="another file"):
        file.Object[0].parent = makesdna.open(shot).Object[1]

    def edit(number):
        for value in range(100):
            file.set(f"Object[{number}].loc", [value] * 3)
            row = file.array("Object[*].loc")[number]
            assert (row == value).all()

    threads = [threading.Thread(target=edit, args=[number]) for number in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert file.get("Object[*].loc[0]")[:4] == [99] * 4


def test_a_call_lets_other_threads_run(tmp_path):
    # It waits for a pipe that only this thread can fill.
    script = """
import os, sys, threading, time, makesdna
os.mkfifo("pipe")
found = []
thread = threading.Thread(target=lambda: found.append(makesdna.open("pipe").format))
thread.start()
time.sleep(0.2)
with open("pipe", "wb") as pipe:
    pipe.write(open(sys.argv[1], "rb").read())
thread.join()
assert found == ["save"]
"""
    saved = ROOT / "tests/fixtures/scene.sdna"
    subprocess.run([sys.executable, "-c", script, saved], cwd=tmp_path, timeout=60, check=True)


def test_errors_and_results_can_be_pickled(shot):
    file = makesdna.open(shot)
    for kind, words, fail in [
        (FileNotFoundError, "none.blend", lambda: makesdna.open("none.blend")),
        (makesdna.FormatError, "wrong magic", lambda: makesdna.open(b"hello, world")),
        (KeyError, "did you mean `Object`", lambda: file.get("Objcet")),
        (makesdna.RefusedError, "has that name", lambda: file.rename("Object/Flag", "Crate")),
        (makesdna.UnsupportedError, "vmd` commands", lambda: makesdna.open("dance.vmd").set("VmdBoneFrame[0].frame", 5)),
        (makesdna.HeaderError, "SLOTS", lambda: makesdna.dtype("particle.h", "Particle")),
        (makesdna.RefusedError, "where it lies", lambda: makesdna.open(shot.read_bytes()).dependencies()),
    ]:
        with pytest.raises(kind, match=words) as caught:
            fail()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), str(copy)) == (type(caught.value), str(caught.value))
    for result in [file.dependencies(), file.check(), file.sizes(), file.purge(), file.extract("contents")]:
        assert pickle.loads(pickle.dumps(result)) == result
    assert pickle.loads(pickle.dumps(file)).ids() == file.ids()
    pickle.loads(pickle.dumps(makesdna.open("dance.vmd"))).save("again.vmd")
    assert Path("again.vmd").read_bytes() == Path("dance.vmd").read_bytes()
    assert pickle.loads(pickle.dumps(makesdna.Motion("dance.csv"))).morph("あ", [5, 20]).tolist() == [0.5, 1]
    Path("cut.vmd").write_bytes(Path("dance.vmd").read_bytes()[:200])
    with pytest.warns(UserWarning, match="but 1 are there|are dropped"):
        assert makesdna.Motion("cut.vmd", recover=True).bones == ["センター"]


def test_an_edit_that_blender_would_refuse_is_not_saved(shot):
    file = makesdna.open(shot)
    file.Object["Flag"].id.name = "OBCrate"
    with pytest.raises(makesdna.RefusedError, match="has that name already"):
        file.save("out.blend")
    assert not Path("out.blend").exists()


def test_the_other_jobs_are_bound(shot):
    library, file = "../../assets/sets/street.blend", makesdna.open(shot)
    assert file.follow_rename(library, "Collection/SET_street", "SET_road").changes
    assert "appended Object/street_road" in file.append(library, "Object/street_road").changes
    assert file.remove_ids("Mesh/Flag").notices == ["Object/Flag goes with Mesh/Flag"]
    assert file.save("out.blend") == [] and "relative paths" in file.save("../out.blend")[0]
    file.remap({"//../..": "/film", "//../../textures": "/maps"}, absolute=True)
    assert file.Image["wood"].filepath == "/maps/wood.png" and file.Image["poster"].filepath == "/maps/poster.png"
    Path("cut.blend").write_bytes(shot.read_bytes()[:-1000])
    saved, report = makesdna.recover("cut.blend")
    assert saved.ids() == makesdna.open(shot).ids() and "DNA1" in report.notices[0]
    assert makesdna.check("cut.blend")[0].kind == "damaged"


def test_a_dtype_has_the_compilers_layout(tmp_path):
    (tmp_path / "a.h").write_text("""
struct Point { short x; double y; };
struct A { char name[5]; struct Point at[2]; void *next; union { int i; float f; }; unsigned on : 1; _Bool last; };
""")
    (tmp_path / "a.c").write_text("""
#include "a.h"
struct A a = { "four", {{1, 2}, {3, 4}}, (void *)5, {.f = 6}, 1, 1 };
int size = sizeof a;
""")
    subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], cwd=tmp_path, check=True)
    library, dtype = ctypes.CDLL(str(tmp_path / "a.so")), makesdna.dtype(tmp_path / "a.h", "A")
    assert dtype.itemsize == ctypes.c_int.in_dll(library, "size").value
    a = np.frombuffer((ctypes.c_char * dtype.itemsize).in_dll(library, "a"), dtype)[0]
    assert (a["name"], a["at"]["y"].tolist(), a["next"], a["f"], a["last"]) == (b"four", [2, 4], 5, 6, True)
    assert makesdna.dtype(tmp_path / "a.h", "Point", target="i686-unknown-linux-gnu").itemsize == 12
    (tmp_path / "b.h").write_text("struct B { int a;\n#if FLAG\nint b;\n#endif\n};")
    assert [makesdna.dtype(tmp_path / "b.h", "B", defines={"FLAG": on}).itemsize for on in (False, True)] == [4, 8]


def test_saving_does_not_lose_what_another_program_wrote(shot):
    ours, theirs = makesdna.open(shot), makesdna.open(shot)
    for frame in [7, 8]:
        theirs.set("Scene[0].r.sfra", frame)
        theirs.save(shot)
    with pytest.raises(OSError, match="another program has changed it"):
        ours.save(shot)
    assert makesdna.open(shot).get("Scene[0].r.sfra") == 8
    with pytest.raises(NotADirectoryError):
        ours.save(f"{shot}/inside.blend")
