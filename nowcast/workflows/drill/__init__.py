"""Drills: a case behind a clock, the warnings that a trainee issues, and their scores."""
