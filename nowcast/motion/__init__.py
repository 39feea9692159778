"""Optical flow, TREC and advection."""
