"""Recognising the same paper in a new scan."""
