"""Event in, verdict out: configuration, builtins and custom policies."""
