"""Statistics on plain arrays. Nothing here knows of tables, variables or graphs."""
