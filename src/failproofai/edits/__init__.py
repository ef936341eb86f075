"""Safe edits of files that other programs and people own."""
