"""Bulk data as numpy arrays. This is imported only when one is wanted, since numpy is slow to load."""

import json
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


def view(memory: Memory) -> NDArray[Any]:
    """An array that keeps `memory` alive, and cannot be written to."""
    array = np.asarray(memory)
    return array if memory.layout is None else array.view(dtype_of(memory.layout))


def _fits(new: NDArray[Any], given: NDArray[Any]) -> bool:
    if new.dtype.names and given.dtype.names:
        return all(_fits(new[name], given[name]) for name in new.dtype.names)
    if new.dtype.kind == "f":
        return bool((np.isfinite(new) == np.isfinite(given)).all())
    return bool((new == given).all())


def packed(memory: Memory, values: ArrayLike) -> bytes:
    """`values` in the type and the shape of `memory`."""
    raw, given = np.array(memory, order="C"), np.asarray(values)
    new = raw if memory.layout is None else raw.view(dtype_of(memory.layout))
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
    return raw.tobytes()
