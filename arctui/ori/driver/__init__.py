"""The `ori` engine, which runs the real compiler."""
