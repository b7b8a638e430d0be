"""What a count gives out: CSV files, audit formats and the report."""
