"""Text that does not parse. Another shell may still run it, so any word in it may start a command."""

from __future__ import annotations

from failproofai.errors import Refusal
from failproofai.shell.parser import Parser, Pipeline, Redirect, Statement

WINDOW = 16  # how many words after a possible program count as its arguments
LIMIT = 1 << 16
_BARE = str.maketrans({**dict.fromkeys("'\"\\{}"), **dict.fromkeys("()`;&", "\n"), "<": " < ", ">": " > "})


def word_by_word(text: str, depth: int) -> list[Pipeline]:
    if len(text) > LIMIT:
        raise Refusal("the command has a syntax error, and what follows it is over the limit of 64 KiB")
    lines = text.replace("\\\n", "").replace("||", "\n").translate(_BARE).split("\n")
    return [Pipeline([_stage(stage, depth) for stage in line.split("|")]) for line in lines if line.strip()]


def _stage(text: str, depth: int) -> Statement:
    stage, words, operator = Statement("block"), [], ""
    for token in text.split():
        if token in ("<", ">"):
            operator = token
            continue
        word = Parser(token, depth).word()
        if operator:
            stage.redirects.append(Redirect("", operator, word))
        else:
            words.append(word)
        operator = ""
    for start in range(len(words)):
        guess = Statement("simple")
        guess.words = words[start : start + WINDOW] if start else words
        stage.body.append(Pipeline([guess]))
    return stage
