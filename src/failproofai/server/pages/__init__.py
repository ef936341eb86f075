"""The pages: HTML made on the server, with no script and one style sheet."""
