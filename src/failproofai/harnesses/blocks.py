"""Messages made of `text`, `tool_use` and `tool_result` blocks, as Claude Code, Droid and Cursor store them."""

from __future__ import annotations

from failproofai.harnesses.trace import Trace, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_assistant(content: Any, trace: Trace, stop_reason: object = None) -> None:
    """Pi's `toolCall` blocks differ only in their words."""
    for block in as_blocks(content):
        kind = block.get("type")
        if kind == "text":
            trace.reply(text_of(block["text"]), stop_reason)
        elif kind in ("tool_use", "toolCall"):
            trace.call(block.get("id"), block.get("name"), block.get("input", block.get("arguments")))


def read_user(content: Any, trace: Trace) -> str:
    """Takes in the results, and returns the text beside them: whether that is a prompt depends on the harness."""
    texts = []
    for block in as_blocks(content):
        if block.get("type") == "tool_result":
            trace.result(block.get("tool_use_id"), text_of(block.get("content")), block.get("is_error"))
        else:
            texts.append(text_of(block))
    return "\n".join(text for text in texts if not _is_reminder(text))


def as_blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_reminder(text: str) -> bool:
    return text.startswith("<system-reminder>") and text.rstrip().endswith("</system-reminder>")
