"""One module for each pass over ARC IR."""
