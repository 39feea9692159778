"""Semi-synthetic rain truth, and training the estimators on it."""
