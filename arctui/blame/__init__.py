"""Judge a whole capture: its verdict, and the pass that introduced each fault."""
