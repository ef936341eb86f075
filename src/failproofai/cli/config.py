"""`failproofai config`."""

from __future__ import annotations

import argparse

from failproofai.errors import BadUsage

EXAMPLES = [
    "config --status",
    "config --connect https://collector.example --environment prod < key.txt",
    "config --otlp https://otel.example:4318 --header 'X-Scope-OrgID: agents'",
    "config --machine-id build-07 --no-transcripts",
    "config --pause 10min",
]
IDENTITY = ("machine_id", "machine_label", "environment", "transcripts")
# Each action, with the options that go with it.
ACTIONS = {
    "status": ("json",),
    "connect": ("token", "ca_file", *IDENTITY),
    "otlp": ("header", "token", "ca_file", *IDENTITY),
    "disconnect": (),
    "pause": ("session",),
    "resume": ("session", "all"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def switch(*flags: str, help: str) -> None:
        parser.add_argument(*flags, action="store_const", const=True, help=help)

    add = parser.add_argument
    switch("--status", help="show enforcement, connections and queues; sends nothing (the default)")
    switch("--json", help="print the status as JSON")
    add("--connect", "--url", metavar="URL", help="deliver events to this collector, and pull its policies")
    add("--token", metavar="KEY", help="its key; better given on stdin or in FAILPROOFAI_CLOUD_TOKEN, out of `ps`")
    add("--otlp", metavar="URL", help="deliver events as OTLP/HTTP logs too; `off` stops that")
    add("--header", metavar="'NAME: VALUE'", action="append", help="a header for --otlp; repeatable")
    add("--ca-file", metavar="FILE", help="verify the server by this PEM file, not by the system's authorities")
    add("--machine-id", metavar="ID", help="the id that this machine's events go under (default: a random UUID)")
    add("--machine-label", metavar="NAME", help="its name at the collector (default: the host name)")
    add("--environment", metavar="NAME", help="the environment that its events go under (default: local)")
    add("--transcripts", action="store_const", const=True, help="undo --no-transcripts")
    add(
        "--no-transcripts",
        dest="transcripts",
        action="store_const",
        const=False,
        help="let no prompt, command or tool text leave this host",
    )
    switch("--disconnect", "--oss", help="stop delivering, forget the keys and drop managed policies")
    add("--pause", metavar="DURATION", nargs="?", const="", help="pause local policies for one session (30min)")
    switch("--resume", help="end a pause")
    add("--session", metavar="ID", help="the session to pause or resume (default: this folder's newest)")
    switch("--all", help="with --resume: every session")
    add("stray", nargs="*", help=argparse.SUPPRESS)  # argparse would print them, and one may be a key


def run(args: argparse.Namespace) -> int:
    action = _action(args)
    if action == "status":
        from failproofai.cli import status

        return status.show(bool(args.json))
    if action in ("pause", "resume"):
        from failproofai.cli import pause

        if action == "pause":
            return pause.pause(args.pause or None, args.session)
        return pause.resume(args.session, bool(args.all))
    from failproofai.cli import connect

    handlers = {"connect": connect.collector, "otlp": connect.otlp, "disconnect": connect.disconnect}
    return handlers.get(action, connect.rename)(args)


def _action(args: argparse.Namespace) -> str:
    if args.stray:
        raise BadUsage("config takes only options; give a key with --token. See `failproofai config --help`.")
    given = [name for name, value in vars(args).items() if value is not None and name != "stray"]
    actions = [name for name in given if name in ACTIONS]
    if not actions and {"token", "ca_file"}.intersection(given):
        actions = ["connect"]
    if not actions and given and set(given) <= set(IDENTITY):
        return "rename"
    action = actions[0] if actions else "status"
    for name in (name for name in given if name not in (action, *ACTIONS[action])):
        if name in ACTIONS:
            raise BadUsage(f"--{action} and --{name} cannot be given together")
        owners = " or ".join(f"--{owner}" for owner, options in ACTIONS.items() if name in options)
        raise BadUsage(f"--{name.replace('_', '-')} goes with {owners}")
    return action
