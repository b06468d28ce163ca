"""Pages of music: reading them from files, and what every job needs to know about them."""
