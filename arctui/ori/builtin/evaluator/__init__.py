"""A tree-walking interpreter over plain values. It knows nothing of IR or the heap."""
