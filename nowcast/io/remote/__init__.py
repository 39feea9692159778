"""Downloads: the only code that uses the network."""
