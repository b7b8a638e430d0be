"""Making ballots: design, detect and simulate."""
