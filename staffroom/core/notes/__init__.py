"""Few-shot recognition of drawn symbols."""
