"""Learning the template of a page that has no blank: sort its sheets by print, overlay them, and fit the layout."""
