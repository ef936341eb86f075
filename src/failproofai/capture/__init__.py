"""Reading session history into the store."""
