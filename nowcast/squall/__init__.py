"""Squall-line geometry, classifier and tracks."""
