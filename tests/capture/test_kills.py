"""32 hooks at once, a growing transcript, and backfills that are killed at random."""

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

HOOKS, CALLS_EACH = 32, 3
FILES, CALLS_IN_FILE = 12, 400


class Kills(CaptureTest):
    def test_every_event_is_stored_once(self):
        for file in range(FILES):  # enough for worker processes, and for several commits
            numbers = range(file * CALLS_IN_FILE, (file + 1) * CALLS_IN_FILE)
            records = [record for n in numbers for record in claude_call(n, output="x " * 2000, session=f"s{file}")]
            self.transcript(*records, name=f"s{file}")
        self.growing, self.lock = self.transcript(name="live"), threading.Lock()
        self.host.hook("SessionStart")
        with ThreadPoolExecutor(HOOKS) as pool:
            agents = [pool.submit(self.agent, number) for number in range(HOOKS)]
            self.kill_backfills(agents)
            for agent in agents:
                agent.result()
        events = self.backfill()
        live = [f"t{10_000 + number}" for number in range(HOOKS * CALLS_EACH)]
        everything = Counter([*live, *(f"t{number}" for number in range(FILES * CALLS_IN_FILE))])
        for kind in ("tool_use", "tool_result"):
            self.assertEqual(Counter(e["tool_call_id"] for e in events if e["type"] == kind), everything)
        hooks = [event for event in events if event.get("hook_name") == "PreToolUse"]
        commands = Counter(event["input"]["command"] for event in hooks if event["type"] == "hook_triggered")
        self.assertEqual(commands, Counter(f"echo {call}" for call in live))
        self.assertEqual(len(hooks), 2 * len(live))
        kinds = Counter(event["type"] if "harness" in event else "sdk" for event in events)
        self.assertEqual((kinds["agent_start"], kinds["sdk"]), (FILES + 1, len(live)))

    def agent(self, number):
        for call in range(10_000 + number * CALLS_EACH, 10_000 + (number + 1) * CALLS_EACH):
            self.host.hook(tool_name="Bash", tool_input={"command": f"echo t{call}"}, tool_use_id=f"t{call}")
            with self.lock:
                append(self.growing, *claude_call(call, session="live"))
            event = {"timestamp": "2025-06-01T10:00:00.000000Z", "type": "x", "session_id": str(call), "agent_id": "a"}
            draft = self.host.write(f".failproofai/custom-agents/events/{call}.tmp", lines(event))
            draft.rename(draft.with_suffix(".jsonl"))

    def kill_backfills(self, agents):
        """The runs get longer, until some have been killed in every phase and one finishes."""
        chance, patience, has_finished = random.Random(7), 0.1, False
        while not (has_finished and all(agent.done() for agent in agents)):
            argv = self.host.argv("backfill", "--json")
            with subprocess.Popen(argv, env=self.host.env, stdout=subprocess.PIPE, start_new_session=True) as run:
                deadline = time.monotonic() + chance.uniform(0.3, 1) * patience
                while run.poll() is None and time.monotonic() < deadline:
                    time.sleep(0.005)
                if run.returncode is None:
                    chance.choice((os.kill, os.killpg))(run.pid, signal.SIGKILL)
                output = run.stdout.read()  # ends only when orphaned workers have gone too
            self.assertIn(run.returncode, (0, -signal.SIGKILL))
            if run.returncode == 0:
                self.assertEqual(json.loads(output)["problems"], [])
            has_finished = has_finished or run.returncode == 0
            patience *= 0.5 if run.returncode == 0 else 1.25
