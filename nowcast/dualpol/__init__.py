"""Causal nowcast, extremes, rain and counterfactuals."""
