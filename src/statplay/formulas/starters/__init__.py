"""The starter definitions, and their bundled fights."""
