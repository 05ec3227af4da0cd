"""The results of the jobs."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Dependency:
    """One file that a .blend needs, as in `makesdna blend deps --json`."""

    path: str
    """Absolute and normalised."""
    stored: str
    kind: str
    file: str
    """The .blend that stores the path."""
    used_by: list[str]
    missing: bool


@dataclass(frozen=True)
class Finding:
    """What an audit found, as in `makesdna blend check --json`."""

    kind: str
    id: str | None
    message: str
    fault: bool
    """Whether it fails the audit."""


@dataclass(frozen=True)
class Change:
    """One difference, as in `makesdna diff --data --json`."""

    path: str
    kind: str
    old: Any
    new: Any
    id: str | None


@dataclass(frozen=True)
class Pointer:
    """The value of a custom property that points to an ID, such as "Object/Camera"."""

    id: str


@dataclass(frozen=True)
class Size:
    """The bytes that an ID takes with its data, before compression."""

    id: str
    type: str
    bytes: int


@dataclass(frozen=True)
class Report:
    """What a job changed, and what else its user should know."""

    changes: list[str]
    notices: list[str]


@dataclass(frozen=True)
class Bundle:
    """What `pack` or `extract` wrote."""

    files: list[str]
    """By their paths in the folder or the zip."""
    missing: list[str]
    notices: list[str]
