"""Made-up but lifelike history: machines whose agents work in sessions, and now and then meet a policy."""

import random
import time
import uuid
from types import SimpleNamespace

from tests import support  # noqa: F401  (puts src/ on the path)

# isort: split
from failproofai.store import connection, database, decisions, rows, schema, wire

HOUR = 3600 * 1_000_000
HARNESSES = ("claude", "claude", "claude", "codex", "copilot", "opencode")
PROJECTS = ("checkout", "billing-api", "infra", "search", "mobile")
GOALS = (
    "Fix the flaky retry test in the payments worker",
    "Upgrade Postgres to 17 in staging and check the migrations",
    "Add pagination to the invoices endpoint",
    "Find out why the nightly export takes three hours",
    "Remove the unused feature flags from the checkout flow",
    "Write a runbook for rotating the signing keys",
)
CALLS = (
    ("Bash", {"command": "git status --short"}, " M src/worker/retry.py\n?? tests/test_backoff.py"),
    ("Bash", {"command": "pytest -q tests/worker"}, "." * 72 + " [100%]\n72 passed in 3.41s"),
    ("Bash", {"command": "rg -n 'max_attempts' src"}, "src/worker/retry.py:14:    max_attempts = 5\n" * 3),
    ("Read", {"file_path": "src/worker/retry.py"}, "def backoff(attempt):\n    return min(2**attempt, 60)\n\n" * 14),
    ("Edit", {"file_path": "src/worker/retry.py"}, "The file src/worker/retry.py has been updated."),
)
# Policy, verdict, effect, command, reason.
OBJECTIONS = (
    ("block-sudo", "deny", "blocked", "sudo apt-get install -y libpq-dev", "It runs sudo. Ask the user to run it."),
    ("block-sudo", "deny", "blocked", "sudo systemctl restart postgresql", "It runs sudo. Ask the user to run it."),
    ("block-force-push", "deny", "blocked", "git push -f origin main", "A force push rewrites shared history."),
    ("block-env-files", "deny", "blocked", "cat .env.production", ".env.production holds secrets."),
    ("block-rm-rf", "ask", "asked", "rm -rf ~/work/build-cache", "It deletes a folder outside the project."),
    ("sanitize-api-keys", "instruct", "redacted", "cat config/local.yml", "One API key was replaced in the result."),
    ("warn-git-amend", "instruct", "guided", "git commit --amend", "Check that this commit was not pushed."),
    ("warn-git-amend", "instruct", "guided", "git commit --amend -m fix", "Check that this commit was not pushed."),
    ("no-prod-db", "allow", "observed", "psql -h db.prod -c 'select 1'", "Use the replica, not production."),
)


def machine(number):
    name = f"{('build', 'dev', 'ops')[number % 3]}-{number + 1:02}"
    return SimpleNamespace(machine_id=name, environment=("ci", "dev", "production")[number % 3], user="dev")


def events(count, machines=50, days=30, seed=1, end=None):
    """About `count` events, a session after another, the last of them ending near `end` (default: now)."""
    rng, end = random.Random(seed), end or time.time_ns() // 1000
    sessions = max(count // 100, 1)
    for number in range(sessions):
        start = end - HOUR // 2 - int(days * 24 * HOUR * (1 - (number + rng.random()) / sessions))
        yield from session(rng, machine(rng.randrange(machines)), start)


def session(rng, host, now):
    harness, cwd = rng.choice(HARNESSES), f"/home/dev/{rng.choice(PROJECTS)}"
    session_id, goal = str(uuid.UUID(int=rng.getrandbits(128), version=4)), rng.choice(GOALS)
    envelope = session_id, wire.agent_id(harness, cwd), wire.origin(harness, host.machine_id, host.environment, "dev")
    yield wire.event("agent_start", now, *envelope, goal=goal)
    yield wire.event("model_request", now + 1, *envelope, messages=[{"role": "user", "content": goal}])
    for step in range(rng.randint(10, 29)):
        now += rng.randint(2_000_000, 50_000_000)
        tool, arguments, result = rng.choice(CALLS)
        ruling = {"decision": "allow", "effect": "allowed"}
        if rng.random() < 0.05:
            policy, decision, effect, command, reason = rng.choice(OBJECTIONS)
            tool, arguments, result = "Bash", {"command": command}, reason if effect == "blocked" else "Done."
            ruling = {"decision": decision, "effect": effect, "policy": f"failproofai/{policy}", "reason": reason}
            if effect == "observed":
                watcher = {"policyId": policy, "version": 1, "decision": "deny", "reason": reason}
                ruling = {"decision": "allow", "effect": "allowed", "observed": [watcher]}
        usage = {"input_tokens": rng.randint(2000, 30000), "output_tokens": rng.randint(40, 900)}
        yield wire.event("model_response", now, *envelope, model="model-large", content="Checking that next.", **usage)
        call = {"tool_name": tool, "tool_call_id": f"call_{step}"}
        yield wire.event("tool_use", now + 1, *envelope, **call, input=arguments)
        record = {"time_us": now + 9000, "pid": 4000 + step, "harness": harness, "event": "PreToolUse", "cwd": cwd}
        record.update(session_id=session_id, tool=tool, input=arguments, duration_us=14000, **ruling)
        yield from decisions.pair(record, host)
        error = result if ruling["effect"] == "blocked" else None
        yield wire.event("tool_result", now + 900_000, *envelope, **call, output=result, error=error)
    yield wire.event("agent_end", now + 2_000_000, *envelope, outcome="completed")


def fill(host, some_events):
    """Put events straight into a host's store, and return how many were new."""
    store = database.Store(connection.connect(str(host.state / "store" / "events.db"), schema.MIGRATIONS))
    added, batch = 0, []
    for event in some_events:
        batch.append(rows.prepare(event))
        if len(batch) == 20_000:
            added, batch = added + store.add(batch), []
    added += store.add(batch)
    store.db.close()
    return added
