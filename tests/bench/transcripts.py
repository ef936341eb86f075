"""Made-up Claude Code sessions with the record shapes of real ones. Every line has to be read.

Files and outputs are stretches of Python's own library, and hardly any two commands are alike.
"""

import functools
import json
import os
import random
import re
import time
import uuid
from pathlib import Path

COMMANDS = (
    "cd {cwd} && python -m pytest tests/test_{a}.py -k {b} -x -q 2>&1 | tail -{n}",
    'grep -rn "{a}" src/{b} --include="*.py" | head -{n}',
    "git diff HEAD~{n} -- {path} | head -{n}0",
    'git add {path} && git commit -m "Fix {a} when {b} is {c}"',
    "git log --oneline -{n} -- {path}",
    "git status --short && git branch --list '{a}*'",
    "ls -la src/{a} tests/{b}",
    "sed -n '{n},{n}9p' {path}",
    "find src/{a} -name '*{b}*' -not -path '*/node_modules/*' | xargs wc -l",
    "npm run {a} -- --filter {b} 2>&1 | grep -v {c}",
    "mkdir -p build/{a} && cp {path} build/{a}/",
    "for f in src/{a}/*.py; do echo $f; grep -c {b} $f; done",
    "python3 -c \"import {a}; print({a}.{b}('{c}'))\"",
    "cat > /tmp/{a}.py <<'EOF'\nimport {b}\n\nprint({b}.{c}({n}))\nEOF\npython3 /tmp/{a}.py",
    "curl -s http://localhost:80{n}/api/{a}?q={b} | jq '.{c}'",
    "rm -rf build/{a} && make {b} -j{n}",
    "rg -n '{a}|{b}' -g '*.ts' -C 3",
    "cat {path}",
)
MISTAKES = ("sudo apt install {a}", "git push --force origin {a}", "cat .env | grep {a}", "git reset --hard {a}")
TOOLS = {"Bash": 45, "Read": 25, "Edit": 17, "Grep": 8, "Write": 5}
USAGE = {
    "cache_creation_input_tokens": 310, "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard", "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 310},
}  # fmt: skip


@functools.cache
def corpus():
    files = sorted(Path(os.__file__).parent.glob("*.py"))
    text = "".join(path.read_text("utf-8", "replace") for path in files).encode("ascii", "ignore").decode()
    return text, sorted(set(re.findall(r"\b[a-z][a-z_]{3,14}\b", text[:1_000_000])))


class Session:
    def __init__(self, seed, file):
        self.chance, self.file = random.Random(seed), file
        self.id, self.parent = self.new_id(), None
        self.cwd = f"/home/dev/project{seed % 12}"
        self.clock = time.time() - self.chance.uniform(15, 25) * 86400
        self.calls = 0

    def new_id(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128)))

    def text(self, usual_length):
        length = min(int(self.chance.lognormvariate(0, 1) * usual_length) + 10, 30_000)
        start = self.chance.randrange(len(corpus()[0]) - length)
        return corpus()[0][start : start + length] + " →" * (self.chance.random() < 0.2)

    def record(self, role, content, message=(), **fields):
        self.clock += self.chance.uniform(0.1, 6)
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(self.clock)) + f".{int(self.clock % 1 * 1000):03}Z"
        record = {
            "parentUuid": self.parent, "isSidechain": False, "type": role,
            "message": {**dict(message), "role": role, "content": content}, "uuid": self.new_id(), "timestamp": stamp,
            **fields, "userType": "external", "entrypoint": "cli", "cwd": self.cwd, "sessionId": self.id,
            "version": "2.1.358", "gitBranch": "main",
        }  # fmt: skip
        self.parent = record["uuid"]
        self.file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")

    def tool_call(self):
        """A tool, its input and its output."""
        a, b, c = self.chance.choices(corpus()[1], k=3)
        (tool,), path = self.chance.choices(list(TOOLS), TOOLS.values()), f"{self.cwd}/src/{a}/{b}.py"
        if tool == "Bash":
            template = self.chance.choice(MISTAKES if self.chance.random() < 0.01 else COMMANDS)
            command = template.format(a=a, b=b, c=c, n=self.chance.randrange(1, 99), cwd=self.cwd, path=path)
            return tool, {"command": command, "description": f"Check {a}"}, self.text(500)
        if tool == "Edit":
            return tool, {"file_path": path, "old_string": self.text(200), "new_string": self.text(300)}, "Updated."
        if tool == "Write":
            return tool, {"file_path": path, "content": self.text(2000)}, f"File created successfully at: {path}"
        if tool == "Grep":
            return tool, {"pattern": a, "path": f"{self.cwd}/src"}, self.text(400)
        return tool, {"file_path": path}, self.text(3000)

    def step(self):
        if self.calls % 12 == 0:
            self.record("user", self.text(120))
        self.calls += 1
        (tool, arguments, output), call_id = self.tool_call(), f"toolu_{self.chance.getrandbits(96):024x}"
        blocks = [{"type": "text", "text": self.text(150)}] * (self.chance.random() < 0.5)
        blocks.append({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        for number, block in enumerate(blocks, 1):
            usage = {"input_tokens": 9, "cache_read_input_tokens": 40_000, "output_tokens": 80 * number, **USAGE}
            message = {"id": f"msg_{call_id[6:]}", "type": "message", "model": "claude-opus-5-6", "usage": usage}
            self.record("assistant", [block], message, requestId=f"req_{call_id[6:]}")
        # Claude Code writes a result twice: for the model, and for its own display.
        shown = {"stdout": output, "stderr": ""} if tool in ("Bash", "Read", "Grep") else arguments
        self.record("user", [{"tool_use_id": call_id, "type": "tool_result", "content": output}], toolUseResult=shown)


def write(home, files, size):
    """Write that many sessions of about `size` bytes in all. Returns their paths and the number of tool calls."""
    paths, calls, chance = [], 0, random.Random(1)
    weights = [chance.lognormvariate(0, 1) for _ in range(files)]
    scale = size / sum(weights)
    for seed, weight in enumerate(weights):
        paths.append(home / f".claude/projects/-home-dev-project{seed % 12}/{seed}.jsonl")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        with open(paths[-1], "wb") as file:
            session = Session(seed, file)
            while file.tell() < weight * scale:
                session.step()
        os.utime(paths[-1], (time.time() - 86400 + seed,) * 2)
        calls += session.calls
    return paths, calls
