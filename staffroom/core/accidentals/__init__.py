"""Note heads and accidentals: finding, linking, training and evaluation."""
