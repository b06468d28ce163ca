"""Imported MuNG graphs, which are kept whole so that an export can give back what Staffroom has no class for."""
