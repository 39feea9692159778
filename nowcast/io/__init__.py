"""Readers that return a case, writers, and open archives."""
