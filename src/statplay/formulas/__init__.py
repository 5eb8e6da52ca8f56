"""The generic system, which a definition file configures. It uses only `kit` and `engine`."""
