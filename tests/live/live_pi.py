"""The real Pi, beyond what `check` covers."""

from tests.live.support import LiveTest


class Pi(LiveTest):
    harness = "pi"

    def test_a_clone_is_guarded_once_pi_trusts_it_and_doctor_agrees(self):
        colleague = self.cloned_project()
        self.assertEqual((self.is_guarded(colleague), colleague.run("doctor").returncode), (False, 1))
        colleague.write(".pi/agent/trust.json", {str(colleague.project): True})
        self.assertEqual((self.is_guarded(colleague), colleague.run("doctor").returncode), (True, 0))

    def test_prompt(self):
        self.check_prompt_is_blocked()

    def test_stop(self):
        self.check_stop_is_refused_once()

    def test_guidance_on_a_tool_call(self):
        self.check_guidance_reaches_the_model()

    def test_guidance_on_a_prompt(self):
        self.check_guidance_reaches_the_model("UserPromptSubmit")

    def test_doctor_agrees_with_pi_about_what_switches_the_plugin_off_and_mends_it(self):
        switches = {
            "settings.json": {"extensions": ["-extensions/failproofai.js"]},
            "extensions/index.js": "export default () => {};\n",
            "extensions/.gitignore": "*.js\n",
        }
        for name, content in switches.items():
            with self.subTest(name):
                host = self.new_host()
                self.install(host=host)
                host.write(f".pi/agent/{name}", content)
                self.assertEqual((self.is_guarded(host), host.run("doctor").returncode), (False, 1))
                host.ok("doctor", "--fix")
                self.assertTrue(self.is_guarded(host))
