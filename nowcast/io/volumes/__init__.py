"""Polar radar volumes: decoding, screening and gridding."""
