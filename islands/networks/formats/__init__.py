"""Network files. Each module turns a model into text and, where it can, text into a model."""
