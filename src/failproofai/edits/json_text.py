"""Changes a JSON text to hold a new value, and touches only what differs.

Adding things and then taking them away gives back the same bytes.
"""

from __future__ import annotations

import difflib
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from failproofai.edits.json_syntax import Item, Node, scan
from failproofai.errors import Refusal

GONE = object()


def parse(text: str, source: str) -> dict[str, Any]:
    """The object in a JSON5 text. An empty text is an empty object."""
    root = scan(text, source)
    if root and not isinstance(root.value, dict):
        raise Refusal(f"{source}, line 1: expected a JSON object in braces")
    return root.value if root else {}


def edited(text: str, new_value: Any) -> str:
    root = scan(text, "the text")
    editor = _Editor(text, root)
    if root is None:
        gap = editor.newline if text.strip("\ufeff") and not text.endswith("\n") else ""
        return text + gap + editor.fresh(new_value, "") + editor.newline
    return text[: root.start] + editor.render(root, new_value, "") + text[root.end :]


def canonical(value: Any) -> str:
    """Equal for equal JSON values. To Python, `true` and `1` are the same."""
    return json.dumps(value, sort_keys=True)


class _Editor:
    """An `indent` is that of the line on which a value starts, or None to keep the value on that line."""

    def __init__(self, text: str, root: Node | None) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.step = (_indent(root.items[0].lead) if root and root.items else None) or "  "

    def fresh(self, value: Any, indent: str | None) -> str:
        text = json.dumps(value, ensure_ascii=False, indent=None if indent is None else self.step)
        return text.replace("\n", f"{self.newline}{indent}")

    def render(self, node: Node, value: Any, indent: str | None) -> str:
        if canonical(node.value) == canonical(value):
            return self.text[node.start : node.end]
        if isinstance(value, dict) and isinstance(node.value, dict):
            return "{" + self._inside(node, list(_members(node, value)), indent) + "}"
        if isinstance(value, list) and isinstance(node.value, list):
            return "[" + self._inside(node, list(_elements(node, value)), indent) + "]"
        return self.fresh(value, indent)

    def _inside(self, node: Node, changes: list[tuple[Item | str, Any]], indent: str | None) -> str:
        """`changes` pairs an old item, or the label of a new one, with its value."""
        first, between, tail = self._spacing(node, indent)
        left = sum(value is not GONE for _, value in changes)
        if not left and "\n" in first:
            tail = tail.removeprefix(self.newline + (indent or ""))
        last_comma = node.items[-1].comma if node.items else ""
        text, started, in_comment = "", False, False
        for old, value in changes:
            if isinstance(old, str):
                old = Item(between, "", old, Node(GONE, 0, 0), "", "", "")
            if value is GONE:
                if comments := old.lead.rstrip() + old.trail:
                    text, in_comment = text + self._after(in_comment, comments), True
                continue
            lead = old.lead
            if not lead.strip() and (not started or (node.items and old is node.items[0])):
                lead = between if started else first
            left, started = left - 1, True
            inner = _indent(lead)
            if inner is None and "\n" in self.text[old.node.start : old.node.end]:
                inner = indent
            body = self.fresh(value, inner) if old.node.value is GONE else self.render(old.node, value, inner)
            text += self._after(in_comment, lead) + old.label + body + old.gap + ("," if left else last_comma)
            text, in_comment = text + old.trail, bool(old.trail)
        return text + self._after(in_comment, tail)

    def _after(self, in_comment: bool, text: str) -> str:
        """A comment runs to the end of its line, and must not swallow `text`."""
        return self.newline + text if in_comment and not text.startswith(("\r", "\n")) else text

    def _spacing(self, node: Node, indent: str | None) -> tuple[str, str, str]:
        """What goes before the first item, before the later ones, and after the last."""
        if node.items:
            first, last = node.items[0].lead, node.items[-1].lead
            inner = _indent(last)
            between = " " if inner is None else self.newline + inner
            return between if first.strip() else first, between, node.tail
        if indent is None:
            return "", " ", node.tail
        lead = self.newline + indent + self.step
        return lead, lead, self.newline + indent + node.tail


def _indent(lead: str) -> str | None:
    match = re.search(r"\n([ \t]*)[^\n]*\Z", lead)
    return match.group(1) if match else None


def _members(node: Node, value: dict[str, Any]) -> Iterator[tuple[Item | str, Any]]:
    in_force = {item.key: item for item in node.items}  # of a repeated key, the last one counts
    for item in node.items:
        hidden = item.key in value and item is not in_force[item.key]
        yield item, item.node.value if hidden else value.get(item.key, GONE)
    for key in value:
        if key not in in_force:
            yield f"{json.dumps(key, ensure_ascii=False)}: ", value[key]


def _elements(node: Node, value: list[Any]) -> Iterator[tuple[Item | str, Any]]:
    old, new = ([canonical(element) for element in elements] for elements in (node.value, value))
    for _, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        items = itertools.chain(node.items[old_start:old_end], itertools.repeat(""))
        values = itertools.chain(value[start:end], itertools.repeat(GONE))
        yield from itertools.islice(zip(items, values), max(old_end - old_start, end - start))
