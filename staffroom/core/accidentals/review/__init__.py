"""What people decide about symbols: states, rival edits, new runs and second opinions."""
