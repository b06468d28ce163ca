"""Finding staves of five lines, or of four or six: their size, their direction and their course."""
