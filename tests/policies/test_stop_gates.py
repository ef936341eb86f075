"""Stop gates, against real repositories and a scripted `gh`."""

import json
import os
import subprocess

from tests.support import HostTest

GH = '#!/bin/sh\nfile="$HOME/gh-$1-${2##*/}"\nif [ -e "$file" ]; then cat "$file"; else cat "$HOME/gh-error" >&2; exit 1; fi\n'


class StopGateTest(HostTest):
    def setUp(self):
        super().setUp()
        self.host.write("bin/gh", GH).chmod(0o755)
        self.host.write("gh-error", "no pull requests found for branch")
        self.host.env["PATH"] = f"{self.host.home}/bin:{os.environ['PATH']}"
        self.git("init", "--bare", "../remote.git")
        self.git("init")
        self.git("symbolic-ref", "HEAD", "refs/heads/main")
        self.git("remote", "add", "origin", "../remote.git")
        self.commit("base")
        self.git("push", "origin", "main")
        self.git("checkout", "-b", "topic")

    def git(self, *words):
        argv = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *words]
        return subprocess.run(
            argv, cwd=self.host.project, env=self.host.env, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, text):
        self.host.write("project/a.txt", text)
        self.git("add", "a.txt")
        self.git("commit", "-m", text)

    def todo(self, gate, **fields):
        self.host.configure(f"require-{gate}-before-stop")
        return self.host.hook("Stop", **fields).get("reason", "")

    def test_commit(self):
        self.assertEqual(self.todo("commit"), "")
        self.host.write("project/new.txt", "")
        self.assertIn("new.txt", self.todo("commit"))
        self.assertEqual(self.todo("commit", permission_mode="plan"), "")
        self.assertEqual(self.todo("commit", cwd=str(self.host.root)), "")

    def test_a_gate_gives_up_until_the_next_prompt(self):
        self.host.write("project/new.txt", "")
        self.assertEqual([bool(self.todo("commit")) for _ in range(5)], [True] * 4 + [False])
        self.host.hook("UserPromptSubmit", prompt="go on")
        self.assertTrue(self.todo("commit"))

    def test_push(self):
        self.assertEqual(self.todo("push"), "", "there is nothing to push")
        self.commit("work")
        self.assertIn("git push -u origin topic", self.todo("push"))
        self.git("push", "origin", "topic")
        self.assertEqual(self.todo("push"), "")
        self.commit("more")
        self.git("remote", "set-url", "origin", "../unreachable.git")
        self.assertEqual(self.todo("push"), "", "an offline agent is not trapped")

    def test_pull_request(self):
        self.commit("work")
        self.assertIn("gh pr create", self.todo("pr"))
        self.host.write("gh-error", "error connecting to the server")
        self.assertEqual(self.todo("pr"), "")
        for state, is_met in (("CLOSED", False), ("OPEN", True), ("MERGED", True)):
            self.host.write("gh-pr-view", {"state": state})
            self.assertEqual(not self.todo("pr"), is_met, state)

    def test_conflicts(self):
        self.commit("ours")
        self.host.write("gh-pr-view", {"state": "OPEN", "mergeable": "MERGEABLE"})
        self.assertEqual(self.todo("no-conflicts"), "")
        self.host.write("gh-pr-view", {"state": "OPEN", "mergeable": "CONFLICTING"})
        self.assertIn("conflicts with main", self.todo("no-conflicts"))

    def test_checks(self):
        head = self.git("rev-parse", "HEAD").strip()
        self.assertEqual(self.todo("ci-green"), "", "GitHub cannot be reached")

        def run(name, conclusion, sha=head):
            return {
                "name": name,
                "conclusion": conclusion,
                "status": "completed" if conclusion else "queued",
                "headSha": sha,
            }

        self.host.write(
            "gh-run-list", json.dumps([run("test", "success"), run("test", "failure"), run("old", "failure", "0")])
        )
        self.assertEqual(self.todo("ci-green"), "")
        self.host.write("gh-run-list", json.dumps([run("test", "")]))
        self.host.write("gh-api-check-runs", {"check_runs": [run("scan", "failure")]})
        self.host.write("gh-api-statuses", json.dumps([{"context": "deploy", "state": "pending"}]))
        self.assertIn("test (queued), scan (failure), deploy (pending)", self.todo("ci-green"))
