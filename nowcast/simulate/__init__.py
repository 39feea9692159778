"""The embedded cases: seeded simulations, labelled as such."""
