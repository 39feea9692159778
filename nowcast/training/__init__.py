"""Sampling, losses and the one training loop."""
