"""32 hooks at once, a growing transcript, and backfills that are killed at random."""

import itertools
import json
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.capture.support import CaptureTest, append, claude_call, lines

AGENTS, ROUNDS = 32, 24
FILES, CALLS_IN_FILE = 12, 100


class Kills(CaptureTest):
    def test_every_event_is_stored_once(self):
        self.host.hook("SessionStart")
        self.backfill()
        for file in range(FILES):  # enough for worker processes, and for several commits
            numbers = range(file * CALLS_IN_FILE, (file + 1) * CALLS_IN_FILE)
            records = [record for n in numbers for record in claude_call(n, output="x " * 16_000, session=f"s{file}")]
            self.transcript(*records, name=f"s{file}")
        self.growing, self.lock = self.transcript(name="live"), threading.Lock()
        numbers, chance, patience = itertools.count(FILES * CALLS_IN_FILE), random.Random(7), 0.4
        with ThreadPoolExecutor(AGENTS) as pool:
            for round_ in range(ROUNDS):
                calls = [pool.submit(self.call, next(numbers)) for _ in range(AGENTS if round_ % 6 == 0 else 2)]
                # The wait adapts to the machine, so that kills land in every phase of a run.
                patience *= 1.15 if self.kill_backfill(chance, patience) else 0.5
                for call in calls:
                    call.result()
        events = self.backfill()
        everything = Counter(f"t{number}" for number in range(next(numbers)))
        for kind in ("tool_use", "tool_result"):
            self.assertEqual(Counter(e["tool_call_id"] for e in events if e["type"] == kind), everything)
        live = list(everything)[FILES * CALLS_IN_FILE :]
        hooks = [event for event in events if event.get("hook_name") == "PreToolUse"]
        commands = Counter(event["input"]["command"] for event in hooks if event["type"] == "hook_triggered")
        self.assertEqual((commands, len(hooks)), (Counter(f"echo {call}" for call in live), 2 * len(live)))
        kinds = Counter(event["type"] if "harness" in event else "sdk" for event in events)
        self.assertEqual((kinds["agent_start"], kinds["sdk"]), (FILES + 1, len(live)))

    def call(self, number):
        self.host.hook(tool_name="Bash", tool_input={"command": f"echo t{number}"}, tool_use_id=f"t{number}")
        with self.lock:
            append(self.growing, *claude_call(number, session="live"))
        event = {"timestamp": "2025-06-01T10:00:00.000000Z", "type": "x", "session_id": str(number), "agent_id": "a"}
        draft = self.host.write(f".failproofai/custom-agents/events/{number}.tmp", lines(event))
        draft.rename(draft.with_suffix(".jsonl"))

    def kill_backfill(self, chance, patience):
        """Kill it, alone or with its workers, after a while or as it writes. Returns whether it was still running."""
        journal = self.host.state / "store/events.db-wal"
        deadline, limit = time.monotonic() + chance.uniform(0.5, 1) * patience, chance.choice((8e6, 1e9))
        argv = self.host.argv("backfill", "--json")
        with subprocess.Popen(argv, env=self.host.env, stdout=subprocess.PIPE, start_new_session=True) as run:
            before = size_of(journal)
            while run.poll() is None and time.monotonic() < deadline and size_of(journal) < before + limit:
                time.sleep(0.002)
            if run.returncode is None:
                chance.choice((os.kill, os.killpg))(run.pid, signal.SIGKILL)
            output = run.stdout.read()  # ends only when orphaned workers have gone too
        self.assertIn(run.returncode, (0, -signal.SIGKILL))
        if run.returncode == 0:
            self.assertEqual(json.loads(output)["problems"], [])
        return run.returncode != 0


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
