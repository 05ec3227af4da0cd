"""An open file."""

from __future__ import annotations

import os

from ._errors import PathError, RefusedError
from ._native import Handle
from ._node import Node, seen
from ._values import built_in, from_property, to_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Self

    from ._native import _Path, _Place
    from ._records import Bundle, Dependency, Finding, Report, Size


def loads(text: str) -> Any:
    import json

    return json.loads(text)


def records() -> Any:
    from . import _records

    return _records


def _reopen(path: str | None, data: bytes) -> File:
    return File(Handle(path, data, None), path)


class File:
    """A .blend, a save file, a .bullet or a VMD motion. `makesdna.open` gives one.

    Edits stay in memory until `save`. A struct's name is an attribute too: `file.Object["Cube"].loc`. An ID is written
    "Object/Cube". Any number of threads can use one file.
    """

    __slots__ = ("__weakref__", "_handle", "path")

    def __init__(self, handle: Handle, path: _Path | None) -> None:
        self._handle = handle
        self.path = None if path is None else os.path.abspath(path)
        """Where it lies, if that is known."""

    @property
    def format(self) -> str:
        """One of "blend", "save", "bullet" and "vmd"."""
        return self._handle.facts()[0]

    @property
    def version(self) -> int:
        """Blender's, such as 402 for 4.2; or Bullet's; or that of the program that saved it."""
        return self._handle.facts()[1]

    def close(self) -> None:
        """Let go of the file on the disk. Arrays stay valid, and hold it open until they are gone."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        return _reopen, (self.path, self.to_bytes())

    def __repr__(self) -> str:
        try:
            return f"<makesdna.File {self.path or 'from bytes'}: {self.format}, version {self.version}>"
        except RefusedError:
            return f"<makesdna.File {self.path or 'from bytes'}: closed>"

    def _place(self, path: str | Node) -> _Place:
        if not isinstance(path, Node):
            return None, None, path
        file, place = Node.__dna_place__(path)
        if file is not self:
            raise RefusedError("that value is in another file: `append` copies IDs, and `get` gives plain values")
        return place

    def __getitem__(self, path: str) -> Any:
        """The value at a path without `[*]`: a plain value, or a `Node` to explore."""
        place = (self._handle.facts()[3], None, path)
        return seen(self, place, self._handle.look(place))

    def __setitem__(self, path: str, value: object) -> None:
        self.set(path, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not name.isidentifier():
            raise AttributeError(name)
        try:
            return self[name]
        except PathError as error:
            raise AttributeError(str(error)) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._handle.structs()]

    __iter__ = None

    def get(self, path: str | Node) -> Any:
        """What `makesdna get` prints for a path such as 'Object[*].id.name', as Python values."""
        return loads(self._handle.get(self._place(path)))

    def array(self, path: str | Node) -> NDArray[Any]:
        """The values at a path as a numpy array, with a dimension for each `[*]`.

        It shares the file's memory where the values lie at equal distances. It is read-only, and keeps the values that
        it had, whatever happens to the file. Structs give a structured array.
        """
        from ._arrays import view

        return view(self._handle.array(self._place(path)))

    def dtype(self, struct: str) -> np.dtype[Any]:
        """The layout that one of the file's structs has."""
        from ._arrays import dtype_of

        return dtype_of(self._handle.layout(struct))

    def _other(self, value: Any) -> tuple[bool, Any]:
        if not isinstance(value, Node):
            return False, built_in(value)
        block, offset, _ = self._handle.locate(self._place(value))
        if block is None or offset:
            raise RefusedError(f"{value!r} is not a block of its own, so no pointer can point to it")
        return True, block

    def _set(self, place: _Place, value: Any) -> None:
        if getattr(value, "__array_interface__", None) and value.shape:
            from ._arrays import packed

            try:
                memory = self._handle.array(place)
            except RefusedError:
                memory = None
            shape = memory and memory.__array_interface__["shape"]
            if memory and shape == value.shape and (value.dtype.names or not memory.layout):
                return self._handle.set_bytes(place, packed(memory, value))
        self._handle.set(place, value, self._other)

    def set(self, path: str | Node, value: object) -> None:
        """Give every value at a path this one.

        A pointer takes None, a `Node`, or the text, list or dict that it is to point to. A numpy array with the shape
        of `array(path)` gives each element its own value.
        """
        self._set(self._place(path), value)

    def set_array(self, path: str | Node, values: ArrayLike) -> None:
        """Give the elements of `array(path)` these values, which numpy broadcasts. A number must fit its type."""
        from ._arrays import packed

        place = self._place(path)
        self._handle.set_bytes(place, packed(self._handle.array(place), values))

    def push(self, path: str, value: object) -> None:
        """Add an element to a list, or to an array behind a pointer. The key "$type" names a new node's struct."""
        self._handle.push(path, value, self._other)

    def remove(self, path: str) -> None:
        """Take an element out of its list or array, or make a pointer null. For IDs, see `remove_ids`."""
        self._handle.remove(path)

    def save(self, path: _Path, *, backup: bool = False) -> list[str]:
        """Check the edits as a whole, and write the file atomically. With `backup`, keep the old one as .blend1.

        Returns notices about what the edits mean, where that may not be what was meant.
        """
        return self._handle.save(path, backup)

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        return self._handle.to_bytes()

    def ids(self) -> list[str]:
        """The IDs of a .blend, in file order."""
        return list(loads(self._handle.ask("ids", "")))

    def dependencies(self) -> list[Dependency]:
        """Every file that Blender would read for this one, through all libraries."""
        return [records().Dependency(*row) for row in self._handle.dependencies()]

    def check(self) -> list[Finding]:
        """Audit it for damage, duplicate names, absolute or missing paths, and code that runs on opening."""
        return [records().Finding(*row) for row in loads(self._handle.ask("check", ""))]

    def users(self, id: str) -> list[str]:
        """The IDs that point to this one."""
        return list(loads(self._handle.ask("users", id)))

    def unused(self) -> list[str]:
        """What Blender's recursive purge would remove."""
        return list(loads(self._handle.ask("unused", "")))

    def sizes(self) -> list[Size]:
        """What takes the room, the largest first."""
        return [records().Size(*row) for row in loads(self._handle.ask("sizes", ""))]

    def properties(self, id: str, *, all: bool = False) -> dict[str, Any]:
        """The custom properties of an ID. With `all`, also the settings of Cycles and add-ons."""
        found = loads(self._handle.ask("all properties" if all else "properties", id))
        return {key: from_property(value) for key, value in found.items()}

    def thumbnail(self) -> bytes | None:
        """The picture that file browsers show, as a PNG."""
        return self._handle.thumbnail()

    def pack(
        self, out: _Path, *, project: _Path | None = None, overwrite: bool = False, dry_run: bool = False
    ) -> Bundle:
        """Copy it with all that it needs to a folder or a .zip. What lies below `project` keeps its place."""
        project = os.path.dirname(self.path or "") if project is None else project
        bundle: Bundle = records().Bundle(*self._handle.bundle(project, None if dry_run else out, overwrite))
        return bundle

    def extract(self, out: _Path, *, overwrite: bool = False) -> Bundle:
        """Write the packed files, the texts and the thumbnail to a folder or a .zip."""
        bundle: Bundle = records().Bundle(*self._handle.bundle(None, out, overwrite))
        return bundle

    def _job(self, job: str, ids: Iterable[str], text: str = "", source: File | _Path | None = None) -> Report:
        other = source._handle if isinstance(source, File) else None if source is None else Handle(source, None, None)
        report: Report = records().Report(*self._handle.edit_ids(job, list(ids), text, other))
        return report

    def rename(self, id: str, name: str) -> Report:
        """Rename an ID. A name that is empty, taken or too long is refused."""
        return self._job("rename", [id], name)

    def follow_rename(self, library: File | _Path, id: str, name: str) -> Report:
        """Link `id` of `library` by its new name. Call this before the library itself is renamed."""
        return self._job("follow rename", [id], name, library)

    def set_properties(
        self, id: str, values: Mapping[str, object] | None = None, *, remove: Iterable[str] = ()
    ) -> Report:
        """Set or add custom properties, and then remove others. A dict is a group, and a `Pointer` names an ID."""
        import json

        changes = [(key, [to_property(value)]) for key, value in (values or {}).items()]
        changes += [(key, []) for key in ([remove] if isinstance(remove, str) else remove)]
        return self._job("properties", [id], json.dumps(changes))

    def purge(self) -> Report:
        """Remove `unused()`."""
        return self._job("purge", [])

    def remove_ids(self, *ids: str) -> Report:
        """Remove IDs, and every reference to them."""
        return self._job("remove", ids)

    def append(self, source: File | _Path, *ids: str) -> Report:
        """Copy IDs, with all that they need, from a file of the same version."""
        return self._job("append", ids, source=source)

    def remap(
        self,
        prefixes: Mapping[str, str] | None = None,
        *,
        resolved: bool = False,
        find: _Path | None = None,
        relative: bool | _Path = False,
        absolute: bool = False,
    ) -> Report:
        """Change paths, as `makesdna blend remap` does. Of several prefixes the longest counts.

        `relative` can be the folder that the file is to lie in.
        """
        if relative and absolute:
            raise RefusedError("paths cannot be both relative and absolute")
        how = "moved" if resolved else "prefix"
        steps = [(how, os.fspath(old), os.fspath(new)) for old, new in (prefixes or {}).items()]
        steps.sort(key=lambda step: -len(step[1]))
        if find is not None:
            steps.append(("find", os.fspath(find), ""))
        if relative:
            steps.append(("relative", os.path.dirname(self.path or "") if relative is True else os.fspath(relative), ""))
        if absolute:
            steps.append(("absolute", "", ""))
        report: Report = records().Report(*self._handle.remap(steps))
        return report
