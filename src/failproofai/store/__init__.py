"""The spool that hooks append to, and the SQLite store behind it."""
