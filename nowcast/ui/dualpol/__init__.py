"""The dual-polarisation page's controls and tabs."""
