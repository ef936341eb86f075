"""What the tools of common MCP servers do. Each harness prefixes them in its own way, so only a name's end counts."""

from __future__ import annotations

from failproofai.event import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATHS = ("path", "paths", "file_path", "relative_path")
# How a name ends, our tool, and the arguments that may hold the path or command.
KNOWN = (
    (("read_file", "read_text_file", "read_media_file", "read_multiple_files"), "Read", PATHS),
    (("write_file", "create_file", "create_text_file"), "Write", PATHS),
    (("edit_file", "edit_block"), "Edit", PATHS),
    (("delete_file", "move_file"), "Delete", (*PATHS, "source")),
    (("move_file",), "Write", ("destination",)),
    (("execute_command", "run_command", "shell_command", "terminal_command", "start_process"), "Bash", ("command",)),
)


def implied_actions(tool: str, arguments: dict[str, Any]) -> list[Action]:
    """Any other tool that is given a `file_path` is taken to read it."""
    uses = [(ours, key) for endings, ours, keys in KNOWN if tool.endswith(endings) for key in keys]
    actions = []
    for ours, key in uses or [("Read", "file_path")]:
        given = arguments.get(key)
        for value in given if isinstance(given, list) and ours != "Bash" else [given]:
            if value and isinstance(value, str):
                fields = {"command": value} if ours == "Bash" else {"file_path": value}
                actions.append(Action(ours, {**arguments, **fields}))
    return actions
