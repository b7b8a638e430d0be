"""Many files, through worker processes, into a count."""
