"""Arrays and pictures that say little or nothing about themselves."""
