"""Each harness's adapter."""
