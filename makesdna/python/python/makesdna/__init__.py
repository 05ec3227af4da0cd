"""Read, edit, audit and pack .blend files without Blender.

    file = makesdna.open("shot.blend")           # or a save file, a .bullet, a .vmd
    file.get("Object[*].id.name")                # Python values
    file.array("Mesh[0].mvert[*].co")            # a numpy array
    file.Object["Cube"].loc = [1, 2, 3]
    file.save("out.blend")

`File` has the jobs of `makesdna blend`, `Motion` samples VMD motions, and `dtype` reads C and Rust headers.
"""

# What is slow to import waits until it is used: numpy, json, dataclasses and typing.
from __future__ import annotations

import os

from . import _native
from ._errors import Error, FormatError, HeaderError, LimitError, PathError, RefusedError, UnsupportedError
from ._file import File, loads, records
from ._node import Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    import numpy as np

    from ._motion import Motion
    from ._native import _Path
    from ._records import Bundle, Change, Dependency, Finding, Pointer, Report, Size

__version__: str = _native.VERSION
__all__ = [
    "Bundle",
    "Change",
    "Dependency",
    "Error",
    "File",
    "Finding",
    "FormatError",
    "HeaderError",
    "LimitError",
    "Motion",
    "Node",
    "PathError",
    "Pointer",
    "RefusedError",
    "Report",
    "Size",
    "UnsupportedError",
    "check",
    "dependencies",
    "diff",
    "dtype",
    "open",
    "recover",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "Motion":
            from ._motion import Motion

            return Motion
        if name in __all__:
            return getattr(records(), name)
        raise AttributeError(f"module 'makesdna' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        import warnings

        warnings.warn(message, stacklevel=3)


def open(
    source: _Path | bytes | bytearray | memoryview, *, path: _Path | None = None, max_size: int | None = None
) -> File:
    """Open a .blend, a save file, a .bullet or a VMD motion, from a path or from its bytes.

    For bytes, `path` says where the file would lie, which gives its relative paths their meaning. `max_size` is the
    most that a compressed file may grow to: by default 32 times its size, and at least 512 MiB.
    """
    if isinstance(source, (bytes, bytearray, memoryview)):
        file = File(_native.Handle(path, bytes(source), max_size), path)
    elif path is None:
        file = File(_native.Handle(source, None, max_size), source)
    else:
        raise TypeError("`path` is only for a file that is given as bytes")
    _warn(file._handle.facts()[2])
    return file


def dependencies(path: _Path, *, max_size: int | None = None) -> list[Dependency]:
    """Every file that Blender would read for a .blend, through all libraries."""
    with open(path, max_size=max_size) as file:
        return file.dependencies()


def check(path: _Path, *, max_size: int | None = None) -> list[Finding]:
    """Audit a .blend as `File.check` does. One that is too damaged to open gives a finding too."""
    return [records().Finding(*row) for row in loads(_native.check(path, max_size))]


def diff(old: File | _Path, new: File | _Path) -> list[Change]:
    """What changed in the data between two files. What was not compared comes as a warning."""
    before, after = (file if isinstance(file, File) else open(file) for file in (old, new))
    changes, notices = loads(before._handle.diff(after._handle))
    _warn(notices)
    return [records().Change(*row) for row in changes]


def recover(path: _Path, *, like: _Path | None = None, max_size: int | None = None) -> tuple[File, Report]:
    """What can be saved of a cut or damaged .blend, and what is lost. `like` is any file from the same Blender."""
    handle, report = _native.recover(path, like, max_size)
    return File(handle, path), records().Report(*report)


def dtype(
    header: _Path,
    struct: str,
    *,
    include_dirs: Iterable[_Path] = (),
    defines: Mapping[str, object] | None = None,
    system_includes: bool = False,
    target: str | None = None,
) -> np.dtype[Any]:
    """The layout of a struct in a C or Rust header, as its compiler has it for this machine or for `target`.

    A pointer is an unsigned integer, and an array of `char` is bytes. Bit-fields appear as the integers that hold them.
    """
    from ._arrays import dtype_of

    os.stat(header)
    folders = [include_dirs] if isinstance(include_dirs, (str, os.PathLike)) else list(include_dirs)
    values = {name: int(value) if isinstance(value, bool) else value for name, value in (defines or {}).items()}
    macros = [name if value is None else f"{name}={value}" for name, value in values.items()]
    layout, notices = _native.header_layout(header, struct, folders, macros, system_includes, target)
    _warn(notices)
    return dtype_of(layout)
