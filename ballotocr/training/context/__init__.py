"""Trains the context network on simulated pages. Only `network` and `__main__` need PyTorch."""
