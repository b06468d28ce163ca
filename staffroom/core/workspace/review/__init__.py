"""The log of people's decisions about a workspace's pages."""
