"""Everyday commands, run from the archive on an installed host, beside a bare interpreter."""

import shutil
import statistics
import subprocess
import sys
import time

from tests.support import Host, archive

ROUNDS, TARGET = 30, 6
EVERYDAY = ["--version", "policies", "events", "backfill"]
OTHERS = ["sessions", "policies test ls", "flush", "harness list", "audit", "config --status", "doctor"]


def main():
    host = Host()
    host.ok("policies", "--install", "--cli", "claude")
    host.denial("sudo id")
    host.ok("backfill")
    # With -S on both sides, what a site's packages add to every start is left out.
    runs = {"bare": ["-I", "-S", "-c", "pass"]}
    runs.update({words: ["-S", shutil.copy(archive(), host.root), *words.split()] for words in EVERYDAY + OTHERS})
    times = {name: [] for name in runs}
    for _ in range(ROUNDS + 1):
        for name, words in runs.items():
            started = time.perf_counter()
            subprocess.run([sys.executable, *words], cwd=host.project, env=host.env, capture_output=True)
            times[name].append(time.perf_counter() - started)
    host.remove()
    ms = {name: statistics.median(each[1:]) * 1000 for name, each in times.items()}
    print(f"commands, against a bare Python of {ms['bare']:.1f} ms:")
    missed = [name for name in EVERYDAY if ms[name] > TARGET * ms["bare"]]
    for name in EVERYDAY + OTHERS:
        target = f"  target <= {TARGET}" * (name in EVERYDAY) + "  MISSED" * (name in missed)
        print(f"  {name:<20}{ms[name]:7.1f} ms {ms[name] / ms['bare']:6.2f}{target}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
