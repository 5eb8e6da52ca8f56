"""The Optional Combat Rules of Fairy Tail Revolution: opposed dice pools."""
