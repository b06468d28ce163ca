"""The workspace: one folder that keeps a team's pages, labels, models, hands and lessons."""
