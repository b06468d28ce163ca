"""Files become pages: reading, staff geometry and engraving."""
