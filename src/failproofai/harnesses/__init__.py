"""The registry. Each harness is a package of three modules, loaded only when asked for:

hooks.py       DIALECT: its payloads and replies      (on the hook path)
settings.py    WIRING: how hooks are installed in it
transcript.py  READER: its stored sessions
"""

from __future__ import annotations

import sys

from failproofai import lean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from failproofai.harnesses.dialect import Dialect
    from failproofai.harnesses.wiring import Wiring

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "copilot": "GitHub Copilot CLI",
    "cursor": "Cursor",
    "opencode": "OpenCode",
    "pi": "Pi",
    "hermes": "Hermes",
    "openclaw": "OpenClaw",
    "factory": "Factory Droid",
    "devin": "Devin CLI",
    "antigravity": "Antigravity CLI",
    "goose": "Goose",
}
NAMES = tuple(TITLES)
DEFAULT = "claude"


def load(name: str, part: str) -> Any:
    module = f"{__name__}.{name}.{part}"
    __import__(module)
    return sys.modules[module]


def dialect_of(name: str) -> Dialect:
    found: Dialect = load(name, "hooks").DIALECT
    return found


def wiring_of(name: str) -> Wiring:
    found: Wiring = load(name, "settings").WIRING
    return found


def caller(named: str, payload: dict[str, Any]) -> str:
    """Cursor, Copilot and Devin also run Claude Code's entries, each with its own payloads and replies."""
    if named != "claude":
        return named
    if "cursor_version" in payload:
        return "cursor"
    if "timestamp" in payload and "tool_use_id" not in payload:
        return "copilot"
    if payload and "cwd" not in payload and "transcript_path" not in payload and lean.env("DEVIN_PROJECT_DIR"):
        return "devin"
    return named
