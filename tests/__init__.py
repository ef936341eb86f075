"""Tests. They drive the built file, in throwaway homes."""
