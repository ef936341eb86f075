"""What a policy is given: one action of one event, already parsed."""

from __future__ import annotations

from failproofai import lean, state
from failproofai.event import TOOL_GATES, Action, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from failproofai.shell.command import Command, FileUse

FILE_TOOLS = {"Read": "read", "Write": "write", "Edit": "write", "Delete": "delete"}
SEARCH_TOOLS = {"Grep": "read", "Glob": "list", "LS": "list"}
LINK_CHECKS = 64  # how many of a call's paths are also judged by where their symbolic links lead


class Context:
    """`tool` and `input` are as in `Action`. `params` are the running policy's, from `policyParams`."""

    def __init__(self, event: Event, action: Action | None, project: str, on_disk: bool = True) -> None:
        """With `on_disk` false the event is from the past, so the files as they are now say nothing of it."""
        self.event = event.name
        self.harness = event.harness
        self.session_id = event.session_id
        self.prompt = event.prompt
        self.output = event.output
        self.payload = event.payload
        self.tool = action.tool if action else ""
        self.input: dict[str, Any] = action.input if action else {}
        self.home = state.home()
        self.cwd = state.expand(action.cwd, event.cwd) if action and action.cwd else event.cwd
        self.project = project
        self.params: dict[str, Any] = {}
        self.source, self.action, self.on_disk = event, action, on_disk
        self._commands: list[Command] | None = None
        self._files: list[FileUse] | None = None

    @property
    def commands(self) -> list[Command]:
        """Every command that would run, including those inside wrappers, substitutions and inline code."""
        if self._commands is None:
            self._commands = []
            if self.tool in ("Bash", "Code"):
                from failproofai import shell

                place = (self.cwd, self.home, self.project)
                if self.tool == "Bash":
                    self._commands = shell.read(self._text("command"), *place)
                else:
                    self._commands = shell.read_code(self._text("language"), self._text("code"), *place)
        return self._commands

    def running(self, *programs: str) -> Iterator[Command]:
        return (command for command in self.commands if command.program in programs)

    @property
    def files(self) -> list[FileUse]:
        """Every file that would be touched, whether by a file tool or by a command."""
        if self._files is None:
            uses = [use for command in self.commands for use in command.files] + self._tool_files()
            followed = [use for use in uses if use.kind in ("read", "write")][:LINK_CHECKS] if self.on_disk else []
            for use in followed:
                is_plain = use.path[0] == "/" and not use.path.startswith(("/dev/", "/proc/"))
                if is_plain and (real := lean.real_path(use.path)) != use.path:
                    uses.append(type(use)(use.kind, real, use.recursive))
            self._files = uses
        return self._files

    def touching(self, *kinds: str) -> Iterator[FileUse]:
        return (use for use in self.files if use.kind in kinds)

    def _tool_files(self) -> list[FileUse]:
        if self.tool not in FILE_TOOLS and self.tool not in SEARCH_TOOLS:
            return []
        from failproofai.shell.command import FileUse

        if self.tool in FILE_TOOLS:
            path = state.expand(self._text("file_path"), self.cwd)
            return [FileUse(FILE_TOOLS[self.tool], path, recursive=self.tool == "Delete")]
        given = self.input.get("path") or self.input.get("file_path") or "."
        roots = [state.expand(str(each), self.cwd) for each in (given if isinstance(given, list) else [given])]
        pattern = self.input.get("glob" if self.tool == "Grep" else "pattern")
        if pattern and isinstance(pattern, str) and pattern[0] != "!":
            roots += [
                state.expand(pattern if pattern[0] in "/~" or ".." in pattern else f"**/{pattern}", root)
                for root in roots
            ]
        return [FileUse(SEARCH_TOOLS[self.tool], root, recursive=True) for root in roots]

    def _text(self, key: str) -> str:
        value = self.input.get(key)
        if isinstance(value, str):
            return value
        if self.event in TOOL_GATES:
            raise ValueError(f"the {self.tool} call has no text in '{key}'")
        return ""

    def traits(self) -> set[str]:
        """What the call involves, in the words of `Builtin.concerns`."""
        traits = {f"@{use.kind}" for use in self.files}
        for use in self.files:
            if use.path.endswith("/environ"):
                traits.add("@environ")
            if use.path.startswith("/dev/") and use.path != "/dev/null":
                traits.add("@device")
        for command in self.commands:
            text = "\n".join([*command.argv, command.code or "", command.stdin or ""])
            traits.update(("@command", command.program, command.program.rstrip("0123456789.")))
            traits.update(trait for trait, sign in SIGNS if sign in text)
            if command.background:
                traits.add("@background")
        return traits


SIGNS = (
    ("@variable", "\0%"),
    ("@download", "\0download"),
    ("@guard", "failproof"),
    ("@guard", ".pyz"),
    ("@device", "of=\0"),
    ("@device", "/dev/"),
)
