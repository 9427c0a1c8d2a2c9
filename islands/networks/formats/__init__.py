"""Network files. Each module turns nodes into text and, where it can, text into nodes."""
