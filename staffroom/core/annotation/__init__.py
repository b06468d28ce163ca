"""What people decide about symbols: states, rival edits, links, second opinions, and label files."""
