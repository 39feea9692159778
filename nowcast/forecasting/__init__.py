"""The model registry, cards, and fitting a case to a model."""
