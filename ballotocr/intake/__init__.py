"""Folders and files to page images."""
