"""From a list of candidates to a ballot: a vector PDF, its blanks, and the layout that reads it."""
