"""Values that can be explored."""

from __future__ import annotations

from ._errors import PathError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from numpy.typing import DTypeLike, NDArray

    from ._file import File
    from ._native import _Place, _Sight

_SHOWN = 6


def quoted(name: str) -> str:
    """A name as a step of a path."""
    return '["' + name.replace("\\", "\\\\").replace('"', '\\"') + '"]'


def seen(file: File, place: _Place, sight: _Sight) -> Any:
    """A plain value, or else a node."""
    if sight[0] == "plain":
        import json

        return json.loads(sight[1])
    return Node(file, place if sight[3] is None else (place[0], sight[3], ""), sight)


class Node:
    """A struct, a list or an array in a file. It sees the file's later edits.

    A member is an attribute, and an element is found by its position or its name. Numbers, texts and short arrays come
    as Python values, and a null pointer as None. Assigning to a member or an element edits the file.

    It has no methods of its own, so that none hides a member. `File.get` and `File.array` take one in place of a path.
    """

    __slots__ = ("__file", "__place", "__sight")
    __file: File
    __place: _Place
    __sight: _Sight

    def __init__(self, file: File, place: _Place, sight: _Sight) -> None:
        for name, value in (("file", file), ("place", place), ("sight", sight)):
            object.__setattr__(self, f"_Node__{name}", value)

    @staticmethod
    def __dna_place__(node: Node) -> tuple[File, _Place]:
        return node.__file, node.__place

    def __step(self, key: object) -> _Place:
        generation, block, path = self.__place
        kind = self.__sight[0]
        if isinstance(key, str):
            is_member = kind in ("struct", "bytes")
            return generation, block, path + ((f".{key}" if path else key) if is_member else quoted(key))
        if not hasattr(key, "__index__"):
            raise TypeError(f"an index is an integer or a name, not {type(key).__name__}")
        index = key.__index__()
        if kind != "map":
            # Behind a pointer, one struct is also an array of one.
            count = self.__file._handle.count(self.__place)
            if not -count <= index < count:
                raise IndexError(f"there is no element {index} among {count}")
            index %= count
        return generation, block, f"{path}[{index}]"

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return [self[index] for index in range(len(self))[key]]
        place = self.__step(key)
        return seen(self.__file, place, self.__file._handle.look(place))

    def __setitem__(self, key: int | str, value: object) -> None:
        self.__file._set(self.__step(key), value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Node__")) or not name.isidentifier() or self.__sight[0] not in ("struct", "bytes"):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}; a list takes [0] or [\"name\"]")
        try:
            return self[name]
        except PathError as error:
            raise AttributeError(str(error)) from None

    def __setattr__(self, name: str, value: object) -> None:
        self.__getattr__(name)
        self[name] = value

    def __dir__(self) -> list[str]:
        return self.__file._handle.names(self.__place) if self.__sight[0] == "struct" else []

    def __len__(self) -> int:
        return self.__file._handle.count(self.__place)

    def __bool__(self) -> bool:
        return self.__sight[0] in ("struct", "bytes") or len(self) > 0

    def __iter__(self) -> Iterator[Any]:
        handle, (generation, block, path) = self.__file._handle, self.__place
        if self.__sight[0] == "map":
            import json

            yield from map(json.loads, handle.names(self.__place))
            return
        # A list is walked from its start each time, so each batch is twice as long as the last.
        start, most = 0, 64
        while sights := handle.look_at_each(self.__place, start, most):
            for index, sight in enumerate(sights, start):
                yield seen(self.__file, (generation, block, f"{path}[{index}]"), sight)
            start, most = start + most, 2 * most

    def __contains__(self, item: object) -> bool:
        if not isinstance(item, str):
            return any(item == element for element in self)
        if self.__sight[0] == "struct":
            return item in dir(self)
        return any(item == (element.__sight[2] if isinstance(element, Node) else element) for element in self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        array = self.__file.array(self)
        return array if dtype is None and not copy else array.astype(array.dtype if dtype is None else dtype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and other.__file is self.__file and other.__key() == self.__key()

    def __hash__(self) -> int:
        return hash(self.__key())

    def __key(self) -> tuple[object, ...]:
        where = self.__file._handle.locate(self.__place)
        return self.__place if where[0] is None else (*where, self.__sight[0] == "struct" and self.__sight[1])

    def __reduce__(self) -> Any:
        raise TypeError("a Node is a place in an open file: pickle `file.get(node)` or `file.array(node)`")

    def __repr__(self) -> str:
        kind, what, *_ = self.__sight
        try:
            if kind == "struct":
                members, name = self.__file._handle.names(self.__place), self.__file._handle.look(self.__place)[2]
                shown = members[:_SHOWN] + [f"{len(members) - _SHOWN} more"] * (len(members) > _SHOWN)
                return f"<{what}{'' if name is None else f' {name!r}'}: {', '.join(shown)}>"
            if kind == "bytes":
                return f"<{what}: give it a type, as in .float>"
            sights = self.__file._handle.look_at_each(self.__place, 0, _SHOWN + 1)
            shown = [repr(own) if own is not None else text for _, text, own, _ in sights[:_SHOWN]]
            return f"<{what}, {len(self)} element(s): {', '.join(shown + ['...'] * (len(sights) > _SHOWN))}>"
        except (PathError, ValueError) as error:
            return f"<{what}, no longer there: {error}>"
