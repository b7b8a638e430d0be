"""A page's own print: from its blank, or learnt from the sheets."""
