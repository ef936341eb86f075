"""docs/rollout.md, followed to the letter. Where it can be arranged, that is without root and without a network."""

import json
import os
import re
import shutil
import subprocess

from tests.setup.private_etc import AS_NOBODY, NOBODY, private_etc
from tests.setup.support import SetupTest
from tests.support import ROOT, archive


class Rollout(SetupTest):
    def test_every_command_on_the_page_works(self):
        host = self.host
        _, enter = private_etc(host.root)
        shutil.copy(archive(), host.home)
        os.chown(host.home, NOBODY, NOBODY)
        script = ""
        page = (ROOT / "docs/rollout.md").read_text(encoding="utf-8")
        for kind, block in re.findall(r"```(sh|cron)\n(.*?)```", page, re.DOTALL):
            script += re.sub(r"(?m)^(\S+ ){5}", "", block) if kind == "cron" else block
        argv = [*enter, "unshare", "--net", *AS_NOBODY, "sh", "-ec", script]
        env = {"HOME": str(host.home), "PATH": "/usr/bin:/bin"}
        done = subprocess.run(argv, cwd=host.home, env=env, text=True, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        self.assertTrue(json.loads((host.state / "doctor.json").read_text())["ok"])
        self.assertIn("block-sudo", self.enabled())
        self.assertEqual([path.exists() for path in (host.home / ".claude", host.state / "bin")], [False, False])
