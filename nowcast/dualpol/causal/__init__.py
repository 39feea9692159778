"""The causal nowcast: region radius, lagged graph, structural model and extremes."""
