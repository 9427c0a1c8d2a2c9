"""A file or a frame becomes a sheet of cells."""
