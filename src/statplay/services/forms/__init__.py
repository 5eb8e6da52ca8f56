"""Form schemas generated from a system's models, and validation of form contents."""
