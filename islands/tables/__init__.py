"""Files and frames in, an encoded table out."""
