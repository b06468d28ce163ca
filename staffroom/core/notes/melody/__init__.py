"""Reading a melody from strokes on a staff."""
