"""A film project from each Blender. BPY_PYTHONS and DNA_TOOLS are as for the tests of the command line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
SHOT = "shots/sh010/shot.blend"
DANCE = """type,name,frame,translation_x,translation_y,translation_z,rotation_x,rotation_y,rotation_z,rotation_w,weight
bone,センター,0,0,0,0,0,0,0,1,
bone,センター,30,0,8,0,0,0,0,1,
morph,あ,0,,,,,,,,0
morph,あ,10,,,,,,,,1
"""


def command(*arguments, **options):
    """The command that the package brings."""
    program = Path(sys.executable).with_name("makesdna")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False, **options)


def in_blender(python, script, *arguments):
    start = [python] if python else ["blender", "--background", "--factory-startup", "--python"]
    subprocess.run([*start, script, *([] if python else ["--"]), *arguments], capture_output=True, check=False)


def tool(name):
    return Path(os.environ["DNA_TOOLS"]) / name


@pytest.fixture(scope="session")
def studios(tmp_path_factory):
    """By version: the Python that has its `bpy`, and the project's folder."""
    built = {}
    for version, python in zip([304, 402, 500], [None, *os.environ["BPY_PYTHONS"].split()], strict=True):
        built[version] = python, tmp_path_factory.mktemp(f"film{version}")
        in_blender(python, tool("make_studio.py"), built[version][1])
    return built


@pytest.fixture
def shot(studios, tmp_path, monkeypatch):
    """A copy of the project from 4.2, with the shot's folder as the current one."""
    shutil.copytree(studios[402][1], tmp_path / "film")
    monkeypatch.chdir((tmp_path / "film" / SHOT).parent)
    Path("dance.csv").write_text(DANCE)
    assert command("vmd", "convert", "dance.csv", "dance.vmd").returncode == 0
    Path("particle.h").write_text("struct Particle { char kind; double mass; float position[3]; short slots[SLOTS]; };")
    return Path("shot.blend")
