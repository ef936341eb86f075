"""How our hooks get into a harness, out of it, and how to tell whether they would run."""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from failproofai.edits.plan import Plan


class Target(NamedTuple):
    """One scope's install, as a harness needs to know it."""

    scope: str  # system, user, project or local
    home: Path
    project: Path
    # Both are absolute, except in project scope: there `python3`, and a path relative to the project.
    python: str
    launcher: str

    def argv(self, harness: str, event: str) -> list[str]:
        return [self.python, "-I", "-S", self.launcher, "--hook", event, "--cli", harness]


class Finding(NamedTuple):
    """Something that keeps hooks from running or from being obeyed."""

    problem: str
    fix: str
    repairable: bool = False  # installing again mends it


class Wiring(ABC):
    name: str
    scopes: tuple[str, ...]
    programs: tuple[str, ...]  # its commands on PATH
    events: tuple[str, ...] = ()  # the words after --hook that it installs; empty for all of its dialect's
    verified_on: str = ""  # the version that was run for real; empty if the facts are from vendor documents
    finds_project_above = True  # whether it loads a project's hooks when it is started in a subfolder
    gaps: tuple[str, ...] = ()  # what stays unguarded, a sentence each, for doctor and the docs

    def is_present(self, home: Path) -> bool:
        return any(shutil.which(program) for program in self.programs)

    @abstractmethod
    def install(self, plan: Plan, target: Target) -> None:
        """Plan our entries, in place of older ones and upstream's. Raise Refusal to change nothing."""

    @abstractmethod
    def uninstall(self, plan: Plan, target: Target) -> None:
        """Plan the removal of what is ours. It must not need the state folder."""

    @abstractmethod
    def is_installed(self, target: Target) -> bool:
        """Whether any entry of ours is in this scope."""

    @abstractmethod
    def inspect(self, target: Target) -> Iterator[Finding]:
        """What would keep this scope's hooks from running in `target.project`: off switches, missing trust."""

    @abstractmethod
    def denies(self, target: Target, command: str) -> bool:
        """Start the tool hook found on disk as the harness would, and read its answer by the harness's rules.

        The call uses the session id `event.CANARY_SESSION`, so that it is judged but not recorded.
        Raise Refusal, naming the cause, if the hook does not start or its answer is malformed.
        """
