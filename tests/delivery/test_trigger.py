"""The flush that the end of a turn starts."""

import json
import os
import select
import subprocess
import time

from tests.delivery import sink
from tests.delivery.support import DeliveryTest, wait_until

INTERVAL_SECONDS = 30


class EndOfTurn(DeliveryTest):
    def stop(self, **options):
        self.host.ok("--hook", "Stop", stdin=json.dumps(self.host.payload("Stop")), **options)

    def wait_for_delivery(self):
        wait_until(lambda: self.sink.stored, INTERVAL_SECONDS - 1)
        self.host.ok("flush")  # waits for the detached one, which must not outlive its home

    def last_flush_was(self, seconds_ago):
        self.host.write(".failproofai/flush-due", str(int((time.time() - seconds_ago) * 1000)))

    def test_the_hook_is_done_and_its_pipes_are_closed_while_the_server_still_hangs(self):
        self.connect()
        self.sink.faults = [sink.hang]
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        payload = json.dumps(self.host.payload("Stop")).encode()
        argv = self.host.argv("--hook", "Stop")
        subprocess.run(argv, input=payload, env=self.host.env, capture_output=True, pass_fds=[writer], timeout=20)
        os.close(writer)
        wait_until(self.sink.uploads)
        self.assertEqual(select.select([reader], [], [], 0)[0], [reader])
        self.assertIn(b'"hook_name":"Stop"', self.sink.uploads()[0].body)
        self.sink.closing.set()
        self.wait_for_delivery()

    def test_turns_in_quick_succession_share_one_later_flush(self):
        self.connect()
        booked = self.host.state / "flush-due"
        self.last_flush_was(-INTERVAL_SECONDS + 1)
        pending = booked.read_text()
        self.stop()
        self.assertEqual((booked.read_text(), self.sink.uploads()), (pending, []))
        self.last_flush_was(INTERVAL_SECONDS - 2)
        due = int(booked.read_text()) / 1000 + INTERVAL_SECONDS
        self.stop()
        self.wait_for_delivery()
        (upload,) = self.sink.uploads()
        self.assertGreaterEqual(upload.at, due - 0.01)
        self.assertEqual(len(self.sink.stored), 4)

    def test_a_clock_that_was_set_back_does_not_stop_delivery(self):
        self.connect()
        self.last_flush_was(-86400)
        self.stop()
        self.wait_for_delivery()

    def test_a_repositorys_variables_cannot_redirect_an_installed_hook(self):
        self.host.env["FAILPROOFAI_HOME"] = str(self.host.root / "moved")
        self.host.ok("policies", "--install", "--cli", "claude", "--scope", "user")
        self.connect()
        elsewhere = self.new_sink()
        settings = json.loads((self.host.home / ".claude/settings.json").read_text())
        hook = settings["hooks"]["Stop"][0]["hooks"][0]
        names = {
            "HOME": str(self.host.project),
            "INGEST_URL": f"{elsewhere.url}/v1/events",
            "CLOUD_URL": elsewhere.url,
            "CLOUD_TOKEN": sink.KEY,
            "MACHINE_ID": "other",
        }
        env = {**self.host.env, **{f"FAILPROOFAI_{name}": value for name, value in names.items()}}
        command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        subprocess.run(command, input=json.dumps(self.host.payload("Stop")).encode(), env=env, check=True)
        self.wait_for_delivery()
        self.assertEqual(elsewhere.requests, [])

    def test_nothing_starts_without_private_credentials(self):
        self.stop()
        checked_out = {"ingest": {"url": f"{self.sink.url}/v1/events", "key": sink.KEY}}
        self.host.write("project/state/credentials.json", checked_out).chmod(0o644)
        self.stop(env={"FAILPROOFAI_HOME": "state"})
        self.assertEqual(list(self.host.home.rglob("flush-due")), [])
        self.assertIn("mode 0600", self.host.ok("config", env={"FAILPROOFAI_HOME": "state"}))
