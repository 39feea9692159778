"""A live desk: forecasts, scores and alerts for the scans that land in a folder."""
