"""Numbered sets of policy files. Machines refuse a number lower than one they saw, so a rollback is a new one."""

from __future__ import annotations

import hashlib
import re
import sqlite3
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from failproofai import lean
from failproofai.errors import Refusal
from failproofai.server import registry
from failproofai.store import connection, wire

LANGUAGES = {".py": "python", ".mjs": "javascript", ".js": "javascript", ".json": "json"}


class Policy(NamedTuple):
    id: str
    version: int
    sha256: str
    language: str
    effect: str  # enforce or observe


class Deployment(NamedTuple):
    number: int = 0
    created: int = 0
    restores: int | None = None
    policies: Sequence[Policy] = ()

    def desired_state(self) -> dict[str, Any]:
        policies = [
            {**one._asdict(), "artifactUrl": f"/enforcement/v1/artifacts/{one.sha256}"} for one in self.policies
        ]
        return {"schemaVersion": 2, "deployment": self.number, "policies": policies}


def listed(db: sqlite3.Connection, limit: int = -1) -> list[Deployment]:
    """Newest first."""
    query = "SELECT id, version, sha256, language, effect FROM deployed WHERE deployment = ? ORDER BY id"
    return [
        Deployment(number, created, restores, [Policy(*row) for row in db.execute(query, (number,))])
        for number, created, restores in db.execute("SELECT * FROM deployments ORDER BY 1 DESC LIMIT ?", (limit,))
    ]


def current(db: sqlite3.Connection) -> Deployment:
    return next(iter(listed(db, 1)), Deployment())


def artifact(db: sqlite3.Connection, sha256: str) -> bytes | None:
    row = db.execute("SELECT content FROM artifacts WHERE sha256 = ?", (sha256,)).fetchone()
    return bytes(row[0]) if row else None


def publish(db: sqlite3.Connection, effects: Mapping[str, str]) -> Deployment:
    """Replace the whole set with these files, each with its effect. A file's name is its policy's id."""
    files: dict[str, tuple[bytes, str, str]] = {}
    for path, effect in effects.items():
        policy_id = re.sub(r"[^A-Za-z0-9._-]+", "-", Path(path).stem).strip("-.")[:128] or "policy"
        if policy_id in files:
            raise Refusal(f"two files would both be the policy '{policy_id}'; rename {path}")
        files[policy_id] = *_checked(path), effect
    with connection.transaction(db):
        return _activate(db, [_keep(db, policy_id, *files[policy_id]) for policy_id in sorted(files)], None)


def roll_back(db: sqlite3.Connection, number: int | None) -> Deployment:
    """With no number, go one step further back each time."""
    with connection.transaction(db):
        known = {deployment.number: deployment for deployment in listed(db)}
        if number is None:
            number = max(known, default=0)
            while number and (earlier := known[number].restores) is not None:
                number = earlier
            number -= 1
            if number < 1:
                raise Refusal("there is no earlier deployment; `failproofai deploy --clear` withdraws every policy")
        if number not in known:
            raise Refusal(f"there is no deployment {number}; `failproofai deploy --list` shows them")
        return _activate(db, list(known[number].policies), number)


def _checked(path: str) -> tuple[bytes, str]:
    """A policy that does not load would deny every tool call on every machine, so it is loaded here first."""
    from failproofai.policies import custom

    if not (language := LANGUAGES.get(Path(path).suffix)):
        raise Refusal(f"{path}: a deployed policy is one file that ends in {', '.join(LANGUAGES)}")
    if Path(path).stat().st_size > wire.BODY_LIMIT:
        raise Refusal(f"{path} is over the limit of 8 MiB")
    content = lean.read_bytes(path) or b""
    with tempfile.TemporaryDirectory() as folder:  # alone, as machines get it: a file beside it would not be there
        copy = Path(folder, Path(path).name)
        copy.write_bytes(content)
        try:
            custom.check_file(str(copy))
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(copy), path)) from None
    return content, language


def _keep(db: sqlite3.Connection, policy_id: str, content: bytes, language: str, effect: str) -> Policy:
    sha256 = hashlib.sha256(content).hexdigest()
    db.execute("INSERT OR IGNORE INTO artifacts VALUES (?, ?)", (sha256, content))
    versions = dict(db.execute("SELECT sha256, version FROM deployed WHERE id = ?", (policy_id,)))
    return Policy(policy_id, versions.get(sha256, len(versions) + 1), sha256, language, effect)


def _activate(db: sqlite3.Connection, policies: list[Policy], restores: int | None) -> Deployment:
    """Nothing is added if the set is already in force, so that `deploy` can run from automation."""
    before = current(db)
    if list(before.policies) == policies:
        return before
    deployment = Deployment(before.number + 1, registry.now(), restores, policies)
    db.execute("INSERT INTO deployments VALUES (?, ?, ?)", deployment[:3])
    db.executemany("INSERT INTO deployed VALUES (?, ?, ?, ?, ?, ?)", [(deployment.number, *one) for one in policies])
    return deployment
