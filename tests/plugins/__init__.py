"""The harnesses that take in-process plugins: OpenCode, Pi, Hermes and OpenClaw."""
