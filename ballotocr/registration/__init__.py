"""Which side an image shows, and where: proposers, one refinement and one score."""
