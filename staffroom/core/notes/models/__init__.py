"""The DGPMN, its parts and its baselines."""
