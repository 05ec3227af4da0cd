"""Bulk data as numpy arrays. This is imported only when one is wanted, since numpy is slow to load."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import RefusedError
from ._native import Memory


def dtype_of(layout: str) -> np.dtype[Any]:
    """The last struct of a layout."""
    made: dict[str, np.dtype[Any]] = {}
    for struct, (size, fields) in json.loads(layout).items():
        names: dict[str, None] = {}
        for name, offset, *_ in fields:
            # Some files from 2.4x list a name twice.
            names[f"{name}_{offset}" if name in names else name] = None
        formats = [np.dtype((plain or made[inner], tuple(shape))) for _, _, shape, plain, inner in fields]
        offsets = [field[1] for field in fields]
        made[struct] = np.dtype({"names": list(names), "formats": formats, "offsets": offsets, "itemsize": size})
    return made[struct]


def _texts(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Each part of it that holds texts, with their bytes as a last dimension."""
    if array.dtype.kind == "S":
        yield array[..., None].view("u1")
    for name in array.dtype.names or ():
        yield from _texts(array[name])


def _ended(text: NDArray[Any]) -> NDArray[Any]:
    """Without what older and longer texts have left after the first NUL, which numpy would take for part of each."""
    ended: NDArray[Any] = text * np.logical_and.accumulate(text != 0, axis=-1)
    return ended


def _typed(memory: Memory, raw: NDArray[Any]) -> NDArray[Any]:
    return raw if memory.layout is None else raw.view(dtype_of(memory.layout))


def view(memory: Memory) -> NDArray[Any]:
    """An array that keeps `memory` alive, and cannot be written to."""
    array = _typed(memory, np.asarray(memory))
    if any((_ended(text) != text).any() for text in _texts(array)):
        array = _typed(memory, np.array(memory, order="C"))
        for text in _texts(array):
            text[...] = _ended(text)
        array.flags.writeable = False
    return array


def _fits(new: NDArray[Any], given: NDArray[Any]) -> bool:
    if new.dtype.names and given.dtype.names:
        return all(_fits(new[name], given[name]) for name in new.dtype.names)
    if new.dtype.kind == "f":
        return bool((np.isfinite(new) == np.isfinite(given)).all())
    return bool((new == given).all())


def packed(memory: Memory, values: ArrayLike) -> bytes:
    """`values` in the type and the shape of `memory`."""
    raw, given = np.array(memory, order="C"), np.asarray(values)
    new = _typed(memory, raw)
    if new.dtype.names != given.dtype.names or (new.dtype.kind in "SV") != (given.dtype.kind in "SVUO"):
        raise RefusedError(f"an array of {given.dtype} cannot be stored as {new.dtype}")
    if new.dtype.kind == "S":
        raise RefusedError("texts are set one by one, with `set`")
    try:
        with np.errstate(all="ignore"):
            np.copyto(new, given, casting="unsafe" if given.dtype.kind != "c" else "same_kind")
    except (TypeError, ValueError) as cause:
        raise RefusedError(f"an array of shape {given.shape} cannot be stored in one of {new.shape}: {cause}") from None
    if given.dtype != new.dtype and not _fits(new, given):
        raise RefusedError(f"a value does not fit in {new.dtype}")
    # An array of `char` may hold numbers, so a text that is unchanged keeps all of its bytes.
    for text, old in zip(_texts(new), _texts(_typed(memory, np.asarray(memory))), strict=True):
        np.copyto(text, old, where=(text == _ended(old)).all(axis=-1, keepdims=True))
    return raw.tobytes()
