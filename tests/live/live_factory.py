"""The real Factory Droid, beyond what `check` covers."""

from tests.live.drivers.factory import USE_JSON_RPC
from tests.live.support import LiveTest
from tests.setup.private_etc import private_etc


class Factory(LiveTest):
    harness = "factory"

    def test_a_clone_is_guarded_with_no_set_up_from_a_subfolder_too(self):
        clone = self.cloned_project()
        self.assertTrue(self.is_guarded(clone))
        self.assertTrue(self.is_guarded(clone, clone.project / "a/b"))

    def test_prompt(self):
        self.host.write(USE_JSON_RPC, "")
        self.check_prompt_is_blocked()

    def test_stop(self):
        self.check_stop_is_refused_once()

    def test_guidance_on_a_tool_call(self):
        self.check_guidance_reaches_the_model()

    def test_guidance_on_a_prompt(self):
        self.host.write(USE_JSON_RPC, "")
        self.check_guidance_reaches_the_model("UserPromptSubmit")

    def test_hooks_in_the_older_files_still_run(self):
        for name, event in (("settings.json", "PreToolUse"), ("hooks/hooks.json", "Stop")):
            events = {event: [{"hooks": [{"type": "command", "command": f"touch {event}"}]}]}
            self.host.write(f".factory/{name}", {"hooks": events} if name == "settings.json" else events)
        self.install("block-sudo")
        self.assertTrue(self.is_guarded())
        self.assertEqual([(self.host.project / name).exists() for name in ("PreToolUse", "Stop")], [True, True])

    def test_hooks_that_an_empty_list_hides_stay_hidden(self):
        self.host.write(".factory/hooks.json", {"PreToolUse": []})
        hidden = [{"hooks": [{"type": "command", "command": "touch hidden"}]}]
        self.host.write(".factory/settings.json", {"hooks": {"PreToolUse": hidden}})
        self.install("block-sudo")
        self.assertEqual((self.is_guarded(), (self.host.project / "hidden").exists()), (True, False))

    def test_a_repositorys_off_switch_beats_user_scope_and_not_system_scope(self):
        _, self.host.wrapper = private_etc(self.host.root)
        self.install("block-sudo")
        self.host.write("project/.factory/hooks.json", {"hooksDisabled": True})
        self.assertEqual((self.is_guarded(), self.host.run("doctor").returncode), (False, 1))
        self.install("block-sudo", scope="system")
        self.assertEqual((self.is_guarded(), self.host.run("doctor").returncode), (True, 0))
