"""Sending stored events on, and pulling managed policies."""
