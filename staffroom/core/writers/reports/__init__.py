"""The evidence for an attribution, as figures and as one HTML file."""
