"""The classroom's pages, each named as its tab."""
