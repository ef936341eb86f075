"""The real OpenCode, beyond what `check` covers."""

import time

from tests.live.support import LiveTest
from tests.setup.private_etc import private_etc

NPM_RETRIES_SECONDS = 70


class OpenCode(LiveTest):
    harness = "opencode"

    def test_a_clone_at_another_path_is_guarded(self):
        colleague = self.cloned_project()
        colleague.write(".config/opencode/.npmrc", "fetch-retries=0\n")  # only to spare this test the wait
        self.assertTrue(self.is_guarded(colleague))

    def test_an_offline_start_does_not_wait_for_npm_in_any_config_folder(self):
        for name in ("package.json", "project/package.json", ".opencode/bin/notes", "project/.opencode/notes"):
            self.host.write(name, {})
        self.install()
        started = time.monotonic()
        self.assertTrue(self.is_guarded())
        self.assertLess(time.monotonic() - started, NPM_RETRIES_SECONDS)

    def test_system_scope_holds_against_a_projects_own_plugin_list(self):
        _, self.host.wrapper = private_etc(self.host.root)
        self.host.write("project/opencode.json", {"plugin": []})
        self.host.write(".config/opencode/.npmrc", "fetch-retries=0\n")
        self.install("block-sudo", scope="system")
        self.assertTrue(self.is_guarded())

    def test_prompt(self):
        self.check_prompt_is_blocked()

    def test_stop_in_a_server(self):
        self.host.write("drive-server", "")
        self.check_stop_is_refused_once()

    def test_a_stop_under_run_is_recorded_as_observed(self):
        self.install()
        self.host.add_policy("Stop", 'return deny("not finished");')
        self.assertEqual(self.host.drive(self.harness)["turns"], 1)
        self.assertEqual([row["effect"] for row in self.host.spooled() if row["event"] == "Stop"], ["observed"])

    def test_guidance_on_a_tool_call(self):
        self.check_guidance_reaches_the_model()

    def test_guidance_on_a_prompt(self):
        self.check_guidance_reaches_the_model("UserPromptSubmit")

    def test_the_error_of_a_failed_call_is_redacted(self):
        self.install()
        turn = self.host.drive(self.harness, "--read", "ghp_" + "a1B2" * 9)
        self.assertRegex(turn["model_saw"], r"File not found: \S+\[redacted:github-token\]")
