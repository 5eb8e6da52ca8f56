"""Use cases that the command line, the web and the bot share."""
