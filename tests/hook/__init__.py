"""The archive and the hook process."""
