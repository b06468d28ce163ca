"""Undoing soft focus and camera shake, so that the finder can read the page."""
