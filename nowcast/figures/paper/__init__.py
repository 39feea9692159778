"""Figures on white, drawn by matplotlib and cartopy: map panels, contact sheets, animations."""
