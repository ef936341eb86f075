"""Faults that a person can act on. The command line prints them as one line, with no traceback."""

from __future__ import annotations


class Refusal(Exception):
    """The message names the cause and, where there is one, the fix."""

    exit_status = 1


class BadUsage(Refusal):
    exit_status = 2


class TryLater(Refusal):
    exit_status = 75
