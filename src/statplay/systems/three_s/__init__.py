"""The Simple Statplay System, by Spaughtyena."""
