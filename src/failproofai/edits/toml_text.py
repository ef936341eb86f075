"""Changing a TOML file's values while every other byte stays as its owner wrote it."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from failproofai.edits.plan import Plan
from failproofai.edits.toml_syntax import BARE_KEY, Document, Key, Statement, Table, Verbatim
from failproofai.errors import Refusal

Splice = tuple[int, int, str]  # start, end, replacement


class NotATable(Exception):
    """A key leads through some other kind of value."""


def read(plan: Plan, path: Path) -> Table:
    """A missing file is an empty table."""
    return Document(plan.read(path) or "", str(path)).value


def lookup(value: Any, *key: str) -> Any:
    """None where any part of the key is missing."""
    for part in key:
        value = value.get(part) if isinstance(value, dict) else None
    return value


def put(table: Table, key: Key, value: object) -> None:
    """Set a value, making the tables on the way. None removes it, and the tables that this leaves empty."""
    name, rest = key[0], key[1:]
    if rest:
        if value is None and lookup(table, *key) is None:
            return
        inner = table.get(name, {})
        if not isinstance(inner, dict):
            raise NotATable(name)
        put(inner, rest, value)
        value = inner or None
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value


@contextmanager
def editing(plan: Plan, path: Path, remark: str = "") -> Iterator[Table]:
    """Change the table that this yields, and the file's text follows. `remark` is a comment for each new line."""
    text, value = plan.read(path) or "", read(plan, path)
    before = copy.deepcopy(value)
    try:
        yield value
    except NotATable as problem:
        raise Refusal(f"{path}: {problem} must be a table") from None
    if value != before:
        text = edited(text, value, str(path), remark)
        if text or path.is_symlink():
            plan.write(path, text)
        else:
            plan.remove(path)


def edited(text: str, wanted: Table, source: str, remark: str = "") -> str:
    """Where the change cannot be made in place, raise Refusal with the lines to add."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lacks_newline = bool(text.lstrip("\ufeff")) and not text.endswith("\n")
    editor = _Editor(text + newline * lacks_newline, wanted, source, newline, f"  # {remark}" if remark else "")
    result = editor.result()
    with suppress(Refusal):  # reading it back is the proof that the edit is right
        if Document(result, source).value == wanted:
            return result.removesuffix(newline) if lacks_newline else result
    lines = "".join(editor.section(table, pairs) for table, pairs in _differences(editor.found, wanted))
    raise Refusal(f"{source} cannot be edited in place" + (f". Add this by hand:\n{lines}" if lines else ""))


class _Editor:
    def __init__(self, text: str, wanted: Table, source: str, newline: str, comment: str) -> None:
        document = Document(text, source)
        self.text, self.wanted, self.newline, self.comment = text, wanted, newline, comment
        self.found, self.statements = document.value, document.statements
        self.pairs = {(*each.table, *each.key) for each in self.statements if each.key}

    def result(self) -> str:
        parts, at = [], 0
        for start, end, replacement in sorted([*self._changes(), *self._additions()], key=lambda splice: splice[:2]):
            parts += [self.text[at:start], replacement]
            at = max(at, end)
        text = "".join(parts) + self.text[at:]
        # When the first table goes, so does the empty line that set the second apart.
        return text if self.text.startswith(self.newline) else text.removeprefix(self.newline)

    def section(self, table: Key, pairs: Table) -> str:
        return f"[{_key(table)}]{self.newline}" * bool(table) + self._lines((), pairs)

    def _changes(self) -> Iterator[Splice]:
        for statement in self.statements:
            key = (*statement.table, *statement.key)
            old, new = lookup(self.found, *key), lookup(self.wanted, *key)
            if new is None and old is not None:
                yield self._with_gap(statement), statement.end, ""
            elif statement.key and new != old:
                yield *statement.value_span, _value(new)

    def _with_gap(self, statement: Statement) -> int:
        """Where a statement starts, counting the empty line above a header."""
        has_gap = not statement.key and self.text.endswith("\n" + self.newline, 0, statement.start)
        return statement.start - len(self.newline) * has_gap

    def _additions(self) -> Iterator[Splice]:
        # For each table that has a header or dotted keys, its last line.
        last = {(*each.table, *each.key[:n]): each for each in self.statements for n in range(len(each.key) or 1)}
        sections = []
        for table, pairs in _differences(self.found, self.wanted):
            if any(table[:length] in self.pairs for length in range(len(table) + 1)):
                continue  # within an inline table, which is written again whole
            pairs = {name: value for name, value in pairs.items() if (*table, name) not in self.pairs}
            if table in last:
                yield last[table].end, last[table].end, self._lines(table[len(last[table].table) :], pairs)
            elif not table:
                top = int(self.text.startswith("\ufeff"))
                yield top, top, self._lines((), pairs)
            else:
                sections.append(self.section(table, pairs))
        if sections:
            gap = self.newline * bool(self.text.lstrip("\ufeff"))
            yield len(self.text), len(self.text), gap + self.newline.join(sections)

    def _lines(self, prefix: Key, pairs: Table) -> str:
        return "".join(
            f"{_key((*prefix, name))} = {_value(value)}{self.comment}{self.newline}" for name, value in pairs.items()
        )


def _differences(old: Any, new: Table, table: Key = ()) -> Iterator[tuple[Key, Table]]:
    """Each table that has new or changed values, with those values."""
    pairs = {name: value for name, value in new.items() if not isinstance(value, dict) and lookup(old, name) != value}
    if pairs:
        yield table, pairs
    for name, value in new.items():
        if isinstance(value, dict):
            yield from _differences(lookup(old, name), value, (*table, name))


def _key(key: Key) -> str:
    return ".".join(part if BARE_KEY.fullmatch(part) else _value(part) for part in key)


def _value(value: object) -> str:
    if isinstance(value, Verbatim):
        return value.text
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key((name,))} = {_value(item)}" for name, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
