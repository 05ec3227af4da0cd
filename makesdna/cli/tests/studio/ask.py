"""Takes TOOLS_DIR and a JSON list of [file, code]. Asks Blender about each file after running the code on it."""

import json
import sys
from pathlib import Path

import bpy

tools, jobs = sys.argv[-2:]
sys.dont_write_bytecode = True
sys.path.insert(0, tools)
import ask_blender

plain_open = ask_blender.open_file


def append(path, kind, name):
    with bpy.data.libraries.load(path, link=False) as (_, target):
        setattr(target, kind, [name])
    bpy.data.libraries.remove(bpy.data.libraries[Path(path).name])
    return getattr(target, kind)[0]


def answer(path, code):
    print("asking", path, code, flush=True)

    def open_and_run(path):
        errors = plain_open(path)
        exec(code, {"bpy": bpy, "data": bpy.data, "append": append})  # noqa: S102
        return errors

    ask_blender.open_file = open_and_run
    found = ask_blender.ask(path)
    for block in found["ids"]:
        # How the path of a library's library is spelled is not stored.
        block["library"] = block["library"] and Path(block["library"]).name
    return found


answers = [answer(path, code) for path, code in json.loads(Path(jobs).read_text())]
Path(jobs).write_text(json.dumps(answers))
