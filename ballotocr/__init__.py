"""Count scanned paper ballots by the shape of each mark."""
