#!/usr/bin/env python3
"""Build failproofai.pyz from src/. The same sources always give the same bytes."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT / "src"))
sys.dont_write_bytecode = True

from failproofai.bundle import archive  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "failproofai.pyz", help="where to write the file")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the file is stale")
    args = parser.parse_args()
    content = archive.running().to_bytes()
    if not args.check:
        args.out.write_bytes(content)
        args.out.chmod(0o755)
    elif not args.out.exists() or args.out.read_bytes() != content:
        print(f"{args.out.name} is stale: run `make build` and commit it", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
