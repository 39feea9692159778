"""Radar composites, one format a module."""
