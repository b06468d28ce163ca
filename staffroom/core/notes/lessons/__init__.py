"""Teaching symbols from a few drawings, and playing against the machine."""
