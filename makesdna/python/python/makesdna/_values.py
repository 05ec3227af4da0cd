"""Python's values in the forms that the native part takes and gives."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def built_in(value: Any) -> Any:
    """A text, a number or a list for a value that stands for one."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value


def to_property(value: Any) -> Any:
    """A custom property's value as the command line takes it."""
    from ._records import Pointer

    value = built_in(value)
    if isinstance(value, Pointer):
        if "/" not in value.id:
            raise ValueError(f'a Pointer needs a type and a name, as in "Object/Cube", not {value.id!r}')
        return {"id": value.id}
    if isinstance(value, (bytes, bytearray)):
        return {"bytes": value.hex()}
    if isinstance(value, float) and value - value != 0:
        return {"float": "Infinity" if value > 0 else "-Infinity" if value < 0 else "NaN"}
    if isinstance(value, dict):
        return {"group": {key: to_property(item) for key, item in value.items()}}
    return [to_property(item) for item in value] if isinstance(value, (list, tuple)) else value


def from_property(value: Any) -> Any:
    """The reverse of `to_property`."""
    from ._records import Pointer

    if not isinstance(value, dict):
        return [from_property(item) for item in value] if isinstance(value, list) else value
    match list(value.items()):
        case [("id", str(id))] if "/" in id:
            return Pointer(id)
        case [("bytes", str(digits))]:
            return bytes.fromhex(digits)
        case [("float", "NaN" | "Infinity" | "-Infinity" as word)]:
            return float(word)
        case [("group", dict(members))]:
            value = members
    return {key: from_property(item) for key, item in value.items()}
