"""The visual editor: a local page for a layout or an election."""
