"""Editing other programs' files."""
