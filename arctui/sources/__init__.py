"""Where IR comes from: the real compiler, the built-in engine, or files."""
