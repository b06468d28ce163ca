"""What all figures share: charts, colours, maps, and showing a result in a notebook."""
