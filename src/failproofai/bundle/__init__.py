"""The single file: packing it, starting it and caching its bytecode."""
