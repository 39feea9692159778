"""Plain torch modules, one architecture a file."""
