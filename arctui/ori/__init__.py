"""Everything that is particular to the Ori compiler."""
