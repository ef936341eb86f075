"""Shell text -> the commands that would run, and the files that they would touch. No I/O, no policy."""

from __future__ import annotations

from failproofai.errors import Refusal
from failproofai.shell.command import Command
from failproofai.shell.walker import Scope, Walker

__all__ = ["Command", "read", "read_code"]

COMMAND_LIMIT = 4 << 20


def read(text: str, cwd: str, home: str, project: str = "") -> list[Command]:
    """Every command, wrappers and what they wrap alike. Raises Refusal past a limit."""
    walker = _walker(text, home, project or cwd)
    walker.run_text(text.replace("\0", ""), Scope(cwd), None)
    return walker.finish()


def read_code(language: str, code: str, cwd: str, home: str, project: str = "") -> list[Command]:
    """The shell commands that would do what this Python or JavaScript does."""
    from failproofai.shell.inline_code import run_code

    walker = _walker(code, home, project or cwd)
    run_code(walker, Scope(cwd), language, code.replace("\0", ""), None, [])
    return walker.finish()


def _walker(text: str, home: str, project: str) -> Walker:
    if len(text) > COMMAND_LIMIT:
        raise Refusal("the command is over the limit of 4 MiB")
    return Walker(home, project, len(text))
