"""The configuration that applies to a past session, by the folder that it ran in."""

from __future__ import annotations

from functools import lru_cache

from failproofai import lean, redaction, state
from failproofai.policies import config


def config_for(cwd: str) -> config.Config:
    """A transcript may name any folder, or none. Only one that exists can have settings of its own."""
    return config.load(cwd if cwd.startswith("/") and lean.exists(cwd) else state.home())


def patterns_for(cwd: str) -> list[dict[str, str]]:
    """Raises Refusal if the user's own file is broken: secrets of the kinds that it names would be missed."""
    users = config.secret_patterns()
    return users + [each for each in config_for(cwd).secret_patterns() if each not in users]


@lru_cache(maxsize=1024)
def redactor_for(cwd: str) -> redaction.Redactor:
    return redaction.for_storage(patterns_for(cwd))
