"""The process that a harness starts for each event."""
