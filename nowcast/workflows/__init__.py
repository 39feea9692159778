"""Whole jobs: verify, watch, drill, review."""
