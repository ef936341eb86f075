"""Wildcards, without `re`: `*`, `?` and `[...]` within a name, and `**` across folders."""

from __future__ import annotations


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def matches(pattern: str, text: str) -> bool:
    """Here `*` matches anything, a slash and a leading dot included."""
    if not has_wildcard(pattern):
        return pattern == text
    at = position = 0
    star, resume = -1, 0
    while position < len(text):
        if pattern[at : at + 1] == "*":
            at += 1
            star, resume = at, position
        elif width := _matched_width(pattern, at, text[position]):
            at, position = at + width, position + 1
        elif star >= 0:
            resume += 1
            at, position = star, resume
        else:
            return False
    return not pattern[at:].strip("*")


def _matched_width(pattern: str, at: int, char: str) -> int:
    sign = pattern[at : at + 1]
    end = pattern.find("]", at + 2, at + 66) if sign == "[" else -1
    if end < 0:
        return int(sign in ("?", char))
    members = pattern[at + 1 : end]
    is_negated = members[0] in "!^"
    members = members[is_negated:]
    ranges = [members[dash - 1 : dash + 2] for dash in range(1, len(members) - 1) if members[dash] == "-"]
    is_member = char in members or any(span[0] <= char <= span[2] for span in ranges)
    return (end + 1 - at) * (is_member != is_negated)


def could_name(pattern: str, name: str) -> bool:
    """As a shell reads one part of a path: only a dot matches a leading dot."""
    return (pattern[:1] == "." or name[:1] != ".") and matches(pattern, name)


def reaches(pattern: str, path: str, through_folders: bool = False, hidden: bool = False) -> bool:
    """Whether a path with wildcards could name `path` or, `through_folders`, a folder above it.

    `hidden` lets wildcards match names that start with a dot.
    """
    names = path.split("/")
    places = {0}  # how many names can have been matched so far
    for part in pattern.split("/"):
        if part == "**":
            for at in range(min(places), len(names)):
                if at in places and (hidden or names[at][:1] != "."):
                    places.add(at + 1)
        else:
            fits = matches if hidden else could_name
            places = {at + 1 for at in places if at < len(names) and fits(part, names[at])}
            if not places:
                return False
    return through_folders or len(names) in places
