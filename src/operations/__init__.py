"""What the pages, the API and the command line can do to an arena, written once."""
