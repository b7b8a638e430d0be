"""Showing a layout, and why one image is read as it is."""
