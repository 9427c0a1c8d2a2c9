"""How bytes are kept: folders with atomic files, versioned JSON, and packed arrays."""
