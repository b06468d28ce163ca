"""Finding five-line staves: their size, their direction and their course."""
