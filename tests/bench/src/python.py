"""Does the task that its first argument names, on the .blend that the second names, and prints the seconds."""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

task, path = sys.argv[1:]
OBJECTS, VERTICES = 20_000, 2_000_000


def ours(makesdna: Any) -> bool:
    file = makesdna.open(path)
    return len(file.get("Object[*].id.name")) == len(file.get("Object[*].loc")) >= OBJECTS


def tracer(blendfile: Any) -> bool:
    blocks = blendfile.BlendFile(Path(path)).find_blocks_from_code(b"OB")
    return len([(block.id_name, block.get(b"loc")) for block in blocks]) >= OBJECTS


def blender(bpy: Any) -> bool:
    bpy.ops.wm.open_mainfile(filepath=path)
    return len([(one.name, one.location[:]) for one in bpy.data.objects]) >= OBJECTS


def reader(module: str, read: Callable[[Any], bool]) -> Callable[[], object]:
    imported = importlib.import_module(module)
    return lambda: read(imported) or sys.exit(f"{path} has too few objects")


def vertices() -> Callable[[], object]:
    """The file is open, but its vertices are not read yet."""
    numpy, file = importlib.import_module("numpy"), importlib.import_module("makesdna").open(path)
    if task == "copy":
        points: Callable[[], object] = numpy.ones((VERTICES, 3), "float32").copy
        return points
    mesh = file.get("Mesh[*].totvert").index(VERTICES)
    return lambda: file.array(f"Mesh[{mesh}].mvert[*].co")


prepare: dict[str, Callable[[], Callable[[], object]]] = {
    "makesdna": lambda: reader("makesdna", ours),
    "tracer": lambda: reader("blender_asset_tracer.blendfile", tracer),
    "bpy": lambda: reader("bpy", blender),
    "copy": vertices,
    "array": vertices,
    "import": lambda: lambda: importlib.import_module("makesdna"),
}
work = prepare[task]()
start = time.perf_counter()
result = work()
print(f"\nseconds {time.perf_counter() - start}", flush=True)
