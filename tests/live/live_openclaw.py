"""The real OpenClaw, beyond what `check` covers. Its turns are slow, so there are few."""

from tests.live.support import LiveTest


class OpenClaw(LiveTest):
    harness = "openclaw"

    def test_a_gateway_is_guarded_when_its_config_lists_the_allowed_plugins(self):
        self.host.write(".openclaw/openclaw.json", "{\n  // mine\n  plugins: {allow: ['memory-core']},\n}\n")
        self.host.write("drive-server", "")
        self.install()
        self.assertTrue(self.is_guarded())

    def test_prompt(self):
        self.check_prompt_is_blocked()

    def test_stop_in_a_turn_without_side_effects(self):
        self.check_stop_is_refused_once()

    def test_guidance_on_a_tool_call(self):
        self.check_guidance_reaches_the_model()

    def test_guidance_on_a_prompt(self):
        self.check_guidance_reaches_the_model("UserPromptSubmit")
