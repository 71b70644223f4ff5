"""Execute ARC IR on a checked heap, and record the run so that it can be read in both directions."""
