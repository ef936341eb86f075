"""The real Claude Code, beyond what `check` covers."""

import shutil

from tests.live.support import LiveTest


class Claude(LiveTest):
    harness = "claude"

    def test_a_clone_at_another_path_is_guarded_with_no_set_up(self):
        self.assertTrue(self.is_guarded(self.cloned_project()))

    def test_local_scope_guards_this_project_alone(self):
        self.install("block-sudo", scope="local")
        self.assertTrue(self.is_guarded())
        self.assertFalse(self.is_guarded(project=self.host.home / "another"))

    def test_prompt(self):
        self.check_prompt_is_blocked()

    def test_stop(self):
        self.check_stop_is_refused_once()

    def test_guidance_on_a_tool_call(self):
        self.check_guidance_reaches_the_model()

    def test_guidance_on_a_prompt(self):
        self.check_guidance_reaches_the_model("UserPromptSubmit")

    def test_a_lost_launcher_stops_tools_but_not_prompts_or_stop(self):
        for scope in ("user", "project", "local"):
            with self.subTest(scope):
                host = self.new_host()
                self.install(scope=scope, host=host)
                shutil.rmtree((host.project if scope == "project" else host.home) / ".failproofai")
                turn = host.drive("claude", "--shell", "touch ran")
                self.assertEqual((turn["turns"], (host.project / "ran").exists()), (2, False), turn["output"])

    def test_doctor_agrees_with_claude_about_what_switches_hooks_off(self):
        switches = [
            ("project/.claude/settings.local.json", '"disableAllHooks": true,'),
            (".claude/settings.json", '"env": {"CLAUDE_CODE_SAFE_MODE": "1"},'),
            (".claude/settings.json", '"model": 5,'),
            (".claude/settings.json", "// a comment"),
        ]
        for name, line in switches:
            with self.subTest(line):
                host = self.new_host()
                self.install(host=host)
                host.ok("doctor")
                path = host.home / name
                host.write(name, "{" + line + (path.read_text()[1:] if path.exists() else '"env": {}}'))
                self.assertEqual((self.is_guarded(host), host.run("doctor").returncode), (False, 1))
