"""All of the logic, with no user interface."""
