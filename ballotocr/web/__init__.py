"""What the local pages share: a guarded server, a stylesheet and a few browser helpers."""
