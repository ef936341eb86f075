"""The real GitHub Copilot CLI, beyond what `check` covers."""

import json
import os
import shutil
from pathlib import Path

from tests.live.support import LiveTest
from tests.setup.private_etc import private_etc


class Copilot(LiveTest):
    harness = "copilot"

    def new_host(self):
        """Copilot unpacks 235 MB into each new cache, so the hosts share one."""
        host, cache = super().new_host(), Path(os.environ["HARNESS_BIN"]).parent / "copilot-cache"
        cache.mkdir(exist_ok=True)
        (host.home / ".cache").symlink_to(cache)
        host.write(".copilot/config.json", {"trustedFolders": [str(host.home)]})
        return host

    def test_a_clone_is_guarded_from_a_subfolder_too_but_only_while_it_is_trusted(self):
        clone = self.cloned_project()
        self.assertEqual((self.is_guarded(clone, clone.project / "a"), clone.run("doctor").returncode), (True, 0))
        clone.write(".copilot/config.json", {})
        self.assertEqual((self.is_guarded(clone), clone.run("doctor").returncode), (False, 1))

    def test_prompt(self):
        self.check_prompt_is_blocked()

    def test_stop(self):
        self.check_stop_is_refused_once()

    def test_guidance_on_a_tool_call(self):
        self.check_guidance_reaches_the_model()

    def test_guidance_on_a_prompt(self):
        self.check_guidance_reaches_the_model("UserPromptSubmit")

    def test_tools_that_only_manage_a_shell_are_not_taken_for_commands(self):
        self.install()
        calls = [["list_bash", {}], ["read_bash", {"shellId": "0", "delay": 0}], ["stop_bash", {"shellId": "0"}]]
        self.host.drive("copilot", *(word for call in calls for word in ("--tool", json.dumps(call))))
        events = self.host.ok("events", "--event-type", "hook_completed", "--json")
        self.assertEqual(["stop_bash" in events, '"deny"' in events], [True, False])

    def test_with_nobody_to_ask_an_ask_denies(self):
        self.install()
        self.host.configure("block-sudo", policyParams={"block-sudo": {"mode": "ask"}})
        self.assertTrue(self.is_guarded())

    def test_claudes_project_entries_guard_it_too_and_a_call_is_recorded_once(self):
        self.host.ok("policies", "--install", "block-sudo", "--cli", "claude", "--scope", "project")
        self.assertTrue(self.is_guarded())
        self.install("block-sudo")
        self.assertTrue(self.is_guarded())
        events = self.host.ok("events", "--event-type", "hook_completed", "--cli", "copilot", "--json").splitlines()
        self.assertEqual(sum('"PreToolUse"' in line for line in events), 4)

    def test_a_repositorys_off_switch_beats_user_scope_and_not_system_scope(self):
        etc, self.host.wrapper = private_etc(self.host.root)
        shutil.copytree("/etc/ssl/certs", etc / "ssl/certs", symlinks=True)  # Copilot does not start without them
        self.install("block-sudo")
        self.host.write("project/.claude/settings.json", {"disableAllHooks": True})
        self.assertEqual((self.is_guarded(), self.host.run("doctor").returncode), (False, 1))
        self.host.ok("policies", "--uninstall", "--scope", "user")
        self.install("block-sudo", scope="system")
        self.assertEqual((self.is_guarded(), self.host.run("doctor").returncode), (True, 0))
