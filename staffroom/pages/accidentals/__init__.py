"""The annotator's pages, each named as its tab."""
