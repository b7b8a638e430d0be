"""The count: its store and log, the counting rules, results and reconciliation."""
