"""Charts, maps, animations and the loop's encoding."""
