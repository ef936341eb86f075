"""Installing, uninstalling and doctor."""
