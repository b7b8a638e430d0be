"""The source research's claims, rerun. Each experiment yields findings, and a rule decides each verdict."""
