"""Who wrote a page, from per-patch votes."""
