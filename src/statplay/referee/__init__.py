"""A refereed fight, in memory: permissions, the record, undo and committed dice."""
