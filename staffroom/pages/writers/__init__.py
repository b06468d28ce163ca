"""The musicologist's pages, each named as its tab."""
