"""Allow, deny, file protection, redaction and capture, on all nine harnesses that run offline."""

import subprocess
import sys
import unittest

from tests.live.support import HERE
from tests.support import archive


class NineHarnesses(unittest.TestCase):
    def test_every_check_passes(self):
        done = subprocess.run([sys.executable, HERE / "check", "--", sys.executable, archive()])
        self.assertEqual(done.returncode, 0, "see the table above")
