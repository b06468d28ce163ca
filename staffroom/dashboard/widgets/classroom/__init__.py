"""Parts of the classroom's pages."""
