"""3d6 roll-under combat for Searchers of the Unknown."""
