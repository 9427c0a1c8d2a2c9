"""Jobs that last: their folders and checkpoints, and the only code that imports Ray."""
