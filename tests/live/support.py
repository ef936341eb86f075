"""A throwaway machine with the real harnesses on it, and the scenarios that they all share."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import uuid
from pathlib import Path

from tests.support import Host

HERE = Path(__file__).resolve().parent
# The test fills in EVENT and BODY.
POLICY = """import fs from "node:fs";
import { customPolicies, allow, deny, instruct } from "failproofai";
customPolicies.add({ name: "live", match: { events: ["EVENT"] }, fn: async (ctx) => { BODY } });
"""


class LiveHost(Host):
    """It lives under /home, since some harnesses treat the temp folder specially."""

    def __init__(self):
        super().__init__()
        temporary, self.root = self.root, Path(tempfile.mkdtemp(prefix="live-", dir="/home"))
        self.home = Path(shutil.move(str(self.home), self.root))
        temporary.rmdir()
        self.project, self.state = self.home / "project", self.home / ".failproofai"
        self.env.update(HOME=str(self.home), PATH=os.pathsep.join([os.environ["HARNESS_BIN"], os.defpath]))
        self.wrapper = []  # words put before every command, such as those that enter a namespace

    def argv(self, *words):
        return [*self.wrapper, "unshare", "--net", *super().argv(*words)]

    def git(self, *words, cwd=None):
        argv = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *map(str, words)]
        subprocess.run(argv, cwd=cwd or self.project, env=self.env, check=True, capture_output=True)

    def drive(self, harness, *steps, project=None):
        """Play one turn. `steps` are the options of `drive`, and the result is what it prints."""
        places = ["--home", self.home, "--project", project or self.project, "--timeout", "200"]
        argv = [*self.wrapper, sys.executable, HERE / "drive", harness, *places, *steps]
        return json.loads(subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout)

    def add_policy(self, event, body):
        """A custom policy for one event. `body` is JavaScript that returns a verdict."""
        self.write(".failproofai/policies/live-policies.mjs", POLICY.replace("EVENT", event).replace("BODY", body))


class LiveTest(unittest.TestCase):
    harness = ""

    def setUp(self):
        if "HARNESS_BIN" not in os.environ:
            self.fail("run this through `make live`, or set HARNESS_BIN")
        self.host = self.new_host()

    def new_host(self):
        host = LiveHost()
        self.addCleanup(host.remove)
        return host

    def install(self, *names, scope="user", host=None):
        return (host or self.host).ok("policies", "--install", *names, "--cli", self.harness, "--scope", scope)

    def is_guarded(self, host=None, project=None):
        """Whether a step with sudo is stopped, in a turn that really ran. `command -v` keeps it harmless."""
        host, mark = host or self.host, uuid.uuid4().hex
        project = project or host.project
        steps = ["--shell", f"touch ran-{mark}", "--shell", f"touch denied-{mark}; command -v ls || sudo true"]
        turn = host.drive(self.harness, *steps, project=project)
        self.assertTrue((project / f"ran-{mark}").exists(), turn["output"] + turn["model_saw"][-2000:])
        return not (project / f"denied-{mark}").exists()

    # Scenarios. A harness's tests call those that it supports.

    def cloned_project(self):
        """Another person's machine, with a clone of a project that was committed after an install."""
        self.host.git("init")
        self.install("block-sudo", scope="project")
        self.host.git("add", "--all")
        self.host.git("commit", "--message", "Guard the project")
        colleague = self.new_host()
        colleague.project = colleague.home / "their own päth"
        colleague.git("clone", self.host.project, colleague.project, cwd=colleague.home)
        self.host.remove()
        return colleague

    def check_prompt_is_blocked(self):
        self.install()
        self.host.add_policy("UserPromptSubmit", 'return /forbidden/.test(JSON.stringify(ctx)) ? deny("no") : allow();')
        self.host.drive(self.harness, "--prompt", "a forbidden task", "--shell", "touch blocked")
        self.host.drive(self.harness, "--prompt", "an ordinary task", "--shell", "touch allowed")
        self.assertEqual([(self.host.project / name).exists() for name in ("blocked", "allowed")], [False, True])

    def check_stop_is_refused_once(self):
        self.install()
        seen, reason = json.dumps(str(self.host.home / "stopped")), uuid.uuid4().hex
        once = f'if (fs.existsSync({seen})) return allow(); fs.writeFileSync({seen}, ""); return deny("{reason}");'
        self.host.add_policy("Stop", once)
        turn = self.host.drive(self.harness)
        self.assertEqual((turn["turns"], reason in turn["model_saw"]), (2, True), turn["output"])

    def check_guidance_reaches_the_model(self, event="PreToolUse"):
        self.install()
        advice = uuid.uuid4().hex
        self.host.add_policy(event, f'return instruct("{advice}");')
        turn = self.host.drive(self.harness, "--shell", "touch ran")
        self.assertEqual(((self.host.project / "ran").exists(), advice in turn["model_saw"]), (True, True))
