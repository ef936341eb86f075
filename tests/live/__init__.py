"""Checks against real harnesses, collectors and a browser."""
