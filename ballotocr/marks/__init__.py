"""Names the shape of one isolated mark."""

from pathlib import Path

EMBEDDED = Path(__file__).with_name("model.npz")
"""The model that ships in the package."""
