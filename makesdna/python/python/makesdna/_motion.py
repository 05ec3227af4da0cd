"""Poses of a VMD motion."""

import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native


class Motion:
    """A MikuMikuDance motion, from its bytes or from a .vmd, .json, .csv or .vpd.

    There are 30 frames a second. Each method takes one frame, which may have a fraction, or an array of them, and gives
    a numpy array of that shape. Outside a track's keys, the nearest holds.

    `bones` and `morphs` are the names that have keys, and `last_frame` is that of the last key.
    With `recover`, a .vmd that has a wrong count or is cut short gives the keys that it still has, and a warning.
    """

    def __init__(self, source: str | os.PathLike[str] | bytes, encoding: str = "cp932", *, recover: bool = False) -> None:
        if isinstance(source, (bytes, bytearray, memoryview)):
            self._motion = _native.Motion(None, bytes(source), encoding, recover)
        else:
            self._motion = _native.Motion(source, None, encoding, recover)
        for message in self._motion.warnings():
            warnings.warn(message, stacklevel=2)
        facts = self._motion.facts()
        self.bones: list[str] = facts[0]
        self.morphs: list[str] = facts[1]
        self.last_frame: int | None = facts[2]
        self.encoding: str = facts[3]

    def __reduce__(self) -> Any:
        return Motion, (self._motion.to_bytes(), self.encoding)

    def __repr__(self) -> str:
        return f"<makesdna.Motion: {len(self.bones)} bone(s), {len(self.morphs)} morph(s), to frame {self.last_frame}>"

    def _sample(self, section: str, name: str, frames: ArrayLike, dtype: Any) -> NDArray[Any]:
        times = np.asarray(frames, dtype=float)
        poses = bytearray(self._motion.sample(section, name, times.ravel().tolist()))
        result: NDArray[Any] = np.frombuffer(poses, dtype).reshape(times.shape)
        return result

    def bone(self, name: str, frames: ArrayLike) -> NDArray[Any]:
        """A bone's "translation" from its rest position, and its "rotation" as x, y, z, w."""
        return self._sample("bone", name, frames, [("translation", "f4", 3), ("rotation", "f4", 4)])

    def morph(self, name: str, frames: ArrayLike) -> NDArray[Any]:
        """A morph's weight."""
        return self._sample("morph", name, frames, "f4")

    def camera(self, frames: ArrayLike) -> NDArray[Any]:
        """The "distance", "target", "rotation" in radians, "fov" in degrees, and "orthographic" as 0 or 1."""
        members = [("distance", "f4"), ("target", "f4", 3), ("rotation", "f4", 3), ("fov", "f4")]
        return self._sample("camera", "", frames, [*members, ("orthographic", "f4")])

    def light(self, frames: ArrayLike) -> NDArray[Any]:
        """The light's "color" and "direction"."""
        return self._sample("light", "", frames, [("color", "f4", 3), ("direction", "f4", 3)])
