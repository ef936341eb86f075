"""The real Goose, beyond what `check` covers."""

import json
import shutil

from tests.live.support import LiveTest


class Goose(LiveTest):
    harness = "goose"

    def test_a_clone_at_another_path_is_guarded_with_no_set_up(self):
        self.assertTrue(self.is_guarded(self.cloned_project()))

    def test_user_scope_holds_again_once_project_scope_is_removed(self):
        self.install("block-sudo")
        self.install(scope="project")
        self.host.ok("policies", "--uninstall", "--cli", "goose", "--scope", "project")
        self.assertTrue(self.is_guarded())

    def test_stop(self):
        self.check_stop_is_refused_once()

    def test_subagents_and_scripts_run_no_hooks_and_so_are_closed(self):
        enable = ["extensionmanager__manage_extensions", {"action": "enable", "extension_name": "code_execution"}]
        script = 'async function run() { await Developer.shell({command: "touch by-script"}) }'
        calls = [["delegate", {"instructions": "go"}], enable, ["execute_typescript", {"code": script}]]
        self.install()
        turn = self.host.drive("goose", *(word for call in calls for word in ("--tool", json.dumps(call))))
        self.assertFalse((self.host.project / "by-script").exists())
        for policy in ("block-unguarded-subagents", "block-unseen-commands"):
            self.assertIn(policy, turn["model_saw"])

    def test_a_lost_launcher_stops_tools_but_not_the_end_of_the_turn(self):
        self.install()
        shutil.rmtree(self.host.state)
        turn = self.host.drive("goose", "--shell", "touch ran")
        self.assertEqual((turn["turns"], (self.host.project / "ran").exists()), (2, False))

    def test_doctor_agrees_with_goose_about_what_switches_hooks_off(self):
        disabled = '{"disabledPlugins": ["failproofai"]}'
        for name, content in {
            ".config/goose/settings.json": disabled,
            "project/.config/goose/settings.local.json": disabled,
            ".config/goose/config.yaml": "plugins:\n  HOME/.agents/plugins/failproofai:\n    enabled: false\n",
            "project/.agents/plugins/failproofai/README": "",
        }.items():
            with self.subTest(name):
                host = self.new_host()
                self.install(host=host)
                host.write(name, content.replace("HOME", str(host.home)))
                self.assertEqual((self.is_guarded(host), host.run("doctor").returncode), (False, 1))
