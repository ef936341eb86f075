"""The `*** Begin Patch` format, in which several harnesses let a model change many files at once."""

from __future__ import annotations

from failproofai.event import Action

TOOLS = {"add file": "Write", "update file": "Edit", "delete file": "Delete", "move to": "Write", "move file": "Write"}


def patch_actions(patch: object) -> list[Action]:
    """One action for each file that the patch names."""
    if not isinstance(patch, str):
        raise ValueError("the patch is not text")
    files: list[tuple[str, str, list[str], list[str]]] = []  # tool, path, old lines, new lines
    for line in patch.split("\n"):
        header, _, path = line.strip().partition(":")
        verb = " ".join(header[3:].lower().split()) if header.startswith("***") else ""
        if verb in TOOLS:
            if verb == "move file":
                source, _, path = path.partition("->")
                files.append(("Delete", source.strip(), [], []))
            elif verb == "move to" and files:
                files[-1] = ("Delete", *files[-1][1:])
            files.append((TOOLS[verb], path.strip(), [], []))
        elif files and line.startswith(("-", "+")):
            (files[-1][2] if line[0] == "-" else files[-1][3]).append(line[1:])
    if not files:
        raise ValueError("the patch names no file")
    actions = []
    for tool, path, old, new in files:
        fields = {"file_path": path}
        if tool == "Write":
            fields["content"] = "\n".join(new)
        elif tool == "Edit":
            fields.update(old_string="\n".join(old), new_string="\n".join(new))
        actions.append(Action(tool, fields))
    return actions
