"""Decoders of China's weather radar formats."""
