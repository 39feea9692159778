"""Ways to turn ZH, ZDR and KDP into rain."""
