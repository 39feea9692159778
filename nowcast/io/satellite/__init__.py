"""Geostationary imagers, one format a module."""
