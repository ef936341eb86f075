"""Policies, configuration and trust."""
