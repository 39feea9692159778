"""Counts, scores and their uncertainty."""
