"""Case reviews: one offline HTML file, and figures for a paper or a talk."""
