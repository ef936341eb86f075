"""The collector API and the dashboard pages."""
