"""`events` and `sessions` on a million events, beside an empty store and a bare interpreter, interleaved."""

import argparse
import statistics
import subprocess
import sys
import time

from tests.store import fleet
from tests.support import Host

FULL_TARGET, START_TARGET = 1.5, 6
ROUNDS = 21
# These have no target, and are shown beside the default `events`.
OTHERS = (
    ("events", "--decision", "deny"),
    ("events", "--policy", "block-rm-rf", "--env", "ci", "--since", "7d"),
    ("events", "--event-type", "error"),
    ("events", "--search", "git push"),
    ("sessions", "--cli", "codex"),
)


def seconds(host, argv):
    started = time.perf_counter()
    subprocess.run(argv, env=host.env, cwd=host.project, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def medians(*runs):
    rounds = [[seconds(host, argv) for host, argv in runs] for _ in range(ROUNDS)]
    return [statistics.median(times) * 1000 for times in zip(*rounds)]


def judged(title, measured, floor, target):
    is_met = measured <= floor * target
    ratio = f"{measured / floor:.2f}x (target {target}x)"
    print(f"{title:<46}{measured:7.1f} ms beside {floor:5.1f}  {ratio}  {'ok' if is_met else 'MISSED'}")
    return is_met


def compare(empty, full, count):
    met = []
    for command in ("events", "sessions"):
        bare, on_empty, on_full = medians(
            (empty, [sys.executable, "-I", "-S", "-c", "pass"]),
            (empty, empty.argv(command)),
            (full, full.argv(command)),
        )
        met.append(judged(f"{command}: {count:,} events / none", on_full, on_empty, FULL_TARGET))
        met.append(judged(f"{command}: {count:,} events / bare Python", on_full, bare, START_TARGET))
    for words, measured in zip(OTHERS, medians(*((full, full.argv(*words)) for words in OTHERS))):
        print(f"{' '.join(words):<53}{measured:7.1f} ms")
    for words in (("events", "--search", "not-in-any-event"), ("prune", "--before", "27d")):
        print(f"{' '.join(words):<53}{seconds(full, full.argv(*words)) * 1000:7.0f} ms")
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    empty, full = Host(), Host()
    try:
        count = fleet.fill(full, fleet.events(parser.parse_args().events))
        print(f"store: {(full.state / 'store/events.db').stat().st_size / count:.0f} bytes an event")
        fleet.fill(empty, [])
        for host in (empty, full):
            (host.state / "cache").mkdir()
        return 0 if compare(empty, full, count) else 1
    finally:
        empty.remove()
        full.remove()


if __name__ == "__main__":
    sys.exit(main())
