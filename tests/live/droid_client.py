"""Gives Droid one prompt over JSON-RPC, the one mode without a terminal in which its prompt hook runs.

usage: droid_client.py MODEL PROMPT
"""

import json
import os
import subprocess
import sys


def main(model, prompt):
    argv = ["droid", "exec", "--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc", "--auto", "high"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as droid:

        def request(method, **params):
            envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": method}
            print(json.dumps({**envelope, "method": f"droid.{method}", "params": params}), file=droid.stdin, flush=True)

        request("initialize_session", machineId="live", cwd=os.getcwd(), modelId=model, autonomyLevel="high")
        for line in droid.stdout:
            print(line[:300].rstrip())
            message = json.loads(line)
            if message.get("id") == "initialize_session":
                request("add_user_message", text=prompt)
            elif message.get("params", {}).get("notification", {}).get("type") == "agent_turn_completed":
                break
        droid.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
