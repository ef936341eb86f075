"""Each harness's sample store gives the events that its contract describes."""

import json
import shutil

from failproofai import harnesses
from tests.capture.support import CaptureTest, install_sample, outline, tokens

PROJECT = "/home/dev/project"
ASKED, ASKED_AGAIN = "Say hello, read the README and write notes", "say hi, read the README and write notes.txt"
# harness, sample, session id, agent id, position field, first prompt, responses of 120 + 15 tokens, outline
SAMPLES = [
    ("claude", "home", "e0e4e322-5e6a-466f-84d7-2c65415533df", "claude-project", "line_offset", ASKED, 5,
     "start prompt Bash ok Read ok Write ok Bash failed reply end"),
    ("codex", "home", "01a2d610-5a7b-7350-80fc-095fb335e776", "codex-project", "line_offset", ASKED, 5,
     "start prompt exec_command tokens ok exec_command tokens ok apply_patch tokens ok exec_command tokens failed"
     " reply tokens end"),
    ("codex", "home-code-mode", "01a2d612-f5cf-7bc0-859d-cb8d392615ab", "codex-project", "line_offset", ASKED, 5,
     "start prompt exec tokens exec_command ok ok exec tokens exec_command ok ok exec tokens apply_patch ok ok"
     " exec tokens failed reply tokens end"),
    ("copilot", "home", "4572e338-c896-4a5f-a6d6-2d00daf1cb6c", "copilot-project", "line_offset", ASKED, 5,
     "start prompt tokens bash ok tokens view ok tokens create ok tokens bash failed tokens reply end"),
    ("cursor", "home", "00000000-0000-4000-8000-0000000000c1", "cursor-project", "line_offset", ASKED_AGAIN, 0,
     "start prompt Shell Read Write reply end"),
    ("opencode", "home", "ses_d29eaa380ffeOAuTSclg63KBC2", "opencode-project", "part_id", '"tidy the notes"', 5,
     "start prompt bash ok tokens read ok tokens write ok tokens bash failed tokens reply tokens end"),
    ("pi", "home", "01a2d615-5288-7669-b133-877b735bda95", "pi-project", "line_offset", "tidy the notes", 5,
     "start prompt bash ok read ok write ok bash failed reply end"),
    ("pi", "home", "01a2d615-b610-757a-b272-cd2540529df6", "pi-project", "line_offset", "tidy the notes", 5,
     "start prompt bash ok read ok write ok bash failed reply end"),
    ("hermes", "home", "20270102_110210_d16956", "hermes", "row_id", "do the task", 5,
     "start prompt terminal ok read_file ok write_file ok terminal failed reply tokens end"),
    ("openclaw", "home", "ca8c0d2f-5012-419d-ae4b-47055727e330", "openclaw-main", "line_offset", "do the task", 6,
     "start prompt exec ok read ok write ok exec failed exec ok reply end"),
    ("factory", "home", "b0aa1395-1ec9-4a66-a2ec-3e765c6e5b17", "factory-project", "line_offset", "tidy the notes", 5,
     "start prompt Execute ok Read ok Create ok Execute failed reply tokens end"),
    ("devin", "home", "bramble-scorpion", "devin-project", "message_id", ASKED_AGAIN, 4,
     "start prompt typed exec ok read ok write ok reply end"),
    ("antigravity", "home", "00000000-0000-4000-8000-0000000000a1", "antigravity-project", "line_offset", ASKED_AGAIN,
     4, "start prompt run_command ok view_file ok write_to_file ok reply end"),
    ("goose", "home", "20270102_1", "goose-project", "row_id", ASKED_AGAIN, 4,
     "start prompt shell ok shell ok write ok reply end"),
]  # fmt: skip


class Samples(CaptureTest):
    def test_every_sample(self):
        self.assertEqual({row[0] for row in SAMPLES}, set(harnesses.NAMES))
        for harness, sample in dict.fromkeys(row[:2] for row in SAMPLES):
            install_sample(harness, self.host.home, sample)
        everything = self.backfill()
        self.assertEqual({event["session_id"] for event in everything}, {row[2] for row in SAMPLES})
        for harness, sample, session, agent, position, prompt, responses, expected in SAMPLES:
            with self.subTest(harness=harness, sample=sample):
                events = [event for event in everything if event["session_id"] == session]
                self.assertEqual(outline(events), expected)
                self.assertEqual({(e["agent_id"], e["harness"]) for e in events}, {(agent, harness)})
                self.assertEqual(tokens(events), (120 * responses, 15 * responses))
                self.assertEqual(events[0]["goal"], prompt)
                self.assertEqual(events[1]["messages"], [{"role": "user", "content": prompt}])
                self.assertEqual([event["content"] for event in events if "content" in event], ["done"])
                self.assertTrue(all(f"{harness}_{position}" in event for event in events[1:-1]))
                self.check_calls(harness, events)

    def check_calls(self, harness, events):
        calls = {event["tool_call_id"]: event for event in events if event["type"] == "tool_use"}
        self.assertIn("echo h", json.dumps(next(iter(calls.values()))["input"]))
        results = [event for event in events if event["type"] == "tool_result"]
        self.assertEqual({r["tool_call_id"] for r in results}, set() if harness == "cursor" else set(calls))
        for result in results:
            self.assertEqual(result["tool_name"], calls[result["tool_call_id"]]["tool_name"])
            if "error" in result:
                self.assertIn("blocked by policy", result["error"].lower())
                self.assertEqual(result["error_type"], f"{harness}_tool_error")

    def test_one_event_in_full(self):
        self.host.write(".failproofai/config.json", {"collector": {"machine_id": "m-1", "environment": "lab"}})
        path = self.sample("claude")
        event = self.backfill()[2]
        offset = event.pop("claude_line_offset")
        self.assertIn(b'"echo hello"', path.read_bytes()[offset:].partition(b"\n")[0])
        self.assertTrue(event.pop("user"))
        expected = {
            "timestamp": "2027-01-02T11:02:00.784000Z", "type": "tool_use", "agent_id": "claude-project",
            "session_id": "e0e4e322-5e6a-466f-84d7-2c65415533df", "environment": "lab", "machine_id": "m-1",
            "harness": "claude", "claude_cwd": PROJECT, "tool_name": "Bash", "input": {"command": "echo hello"},
            "tool_call_id": "toolu_000000000000000000000001", "model": "claude-opus-5-6",
            "input_tokens": 120, "output_tokens": 15,
        }  # fmt: skip
        self.assertEqual(event, expected)

    def test_moved_stores_and_a_new_environment_add_nothing(self):
        for harness in harnesses.NAMES:
            install_sample(harness, self.host.home)
        before = self.backfill()
        elsewhere = self.host.root / "elsewhere"
        shutil.move(self.host.home, elsewhere)
        shutil.copytree(elsewhere / ".failproofai", self.host.state)
        self.host.write(".failproofai/config.json", {"collector": {"environment": "other"}})
        env = {"HOME": str(elsewhere), "FAILPROOFAI_HOME": str(self.host.state)}
        self.assertEqual(self.backfill(env=env, cwd=elsewhere), before)

    def test_a_file_that_grows_line_by_line_gives_the_same_events(self):
        for harness in harnesses.NAMES:
            install_sample(harness, self.host.home)
        whole = [event for event in self.backfill() if event["type"] != "agent_end"]
        self.host = self.new_host()
        files = [path for harness in harnesses.NAMES for path in install_sample(harness, self.host.home)]
        contents = {path: path.read_bytes() for path in files if path.suffix == ".jsonl"}
        for share in range(1, 10):  # cut in mid-line too
            for path, content in contents.items():
                path.write_bytes(content[: len(content) * share // 9])
            events = self.backfill()
        for session in {event["session_id"] for event in whole}:
            ours, theirs = ([e for e in each if e["session_id"] == session] for each in (events, whole))
            self.assertEqual(tokens(ours), tokens(theirs))
            self.assertEqual(*(outline(each).replace(" tokens", "").replace(" end", "") for each in (ours, theirs)))
