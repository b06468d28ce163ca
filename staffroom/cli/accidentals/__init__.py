"""The commands for note heads and accidentals."""
