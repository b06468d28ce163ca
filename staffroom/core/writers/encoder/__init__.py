"""The encoder, which turns the writing on a page into numbers that can be compared."""
