"""Grids, projections, regridding and map outlines."""
