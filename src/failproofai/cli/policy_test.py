"""`policies test`: verdicts, with nothing run and nothing recorded."""

from __future__ import annotations

import argparse
import os

from failproofai.cli.output import counted, one_line, plain, print_json, short_path, styled
from failproofai.errors import BadUsage
from failproofai.policies import config, trials
from failproofai.shell.command import shown

COLOURS = {"deny": "red", "ask": "yellow", "instruct": "cyan", "allow": "green"}


def run(args: argparse.Namespace) -> int:
    cwd, words = os.getcwd(), args.names[1:]
    settings = config.load(cwd)
    if len(words) > 1 or (words and args.cases):
        raise BadUsage("give one command, in quotes, or --cases FILE")
    if words:
        return _explain(trials.Trial(trials.action(args.tool, words[0]), cwd, settings), args.json)
    results = trials.check_cases(args.cases, cwd, settings) if args.cases else trials.check_examples(settings)
    if not results and not args.cases:
        raise BadUsage("no rule has examples to check. Give a command, as in: policies test 'git push --force'")
    wrong = [result for result in results if not result.is_right]
    if args.json:
        print_json({"checked": len(results), "wrong": [vars(result) for result in wrong]})
    else:
        for result in wrong:
            print(
                f"{plain(result.place)}: expected {result.expected}, got {result.got}: {one_line(result.subject, 200)}"
            )
        print(f"{counted(len(results), 'case')} checked, {len(wrong)} wrong.")
    return 1 if wrong else 0


def _explain(trial: trials.Trial, as_json: bool) -> int:
    verdict, commands, files = trial.verdict, trial.commands, trial.files
    observed = verdict.details.get("observed", [])
    if as_json:
        print_json(
            {
                "decision": verdict.decision,
                "policy": verdict.policy or None,
                "scope": verdict.scope or None,
                "reason": verdict.reason or None,
                "observed": observed,
                "commands": [{"argv": list(map(shown, each.argv)), "cwd": shown(each.cwd)} for each in commands],
                "files": [{"use": use.kind, "path": shown(use.path), "recursive": use.recursive} for use in files],
            }
        )
    else:
        by = f" by {plain(verdict.policy)}" * bool(verdict.policy) + f" ({verdict.scope} scope)" * bool(verdict.scope)
        print(styled(verdict.decision, COLOURS[verdict.decision]) + by)
        if verdict.reason:
            print(f"  {plain(verdict.reason)}")
        for each in observed:
            print(f"  Only observed: {plain(each['policyId'])} would {each['decision']}. {plain(each['reason'])}")
        _print_list(
            "Commands",
            [f"{each}" + f"   (in {short_path(shown(each.cwd))})" * (each.cwd != trial.cwd) for each in commands],
        )
        _print_list(
            "Files", [f"{use.kind} {short_path(shown(use.path))}" + " (recursive)" * use.recursive for use in files]
        )
    return 1 if verdict.decision in ("deny", "ask") else 0


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{title}:")
        for line in lines:
            print(f"  {plain(line)}")
