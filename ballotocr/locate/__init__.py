"""Where each cell is on an image."""
