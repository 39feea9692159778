"""The Drill page: choosing, writing, playing and debriefing."""
