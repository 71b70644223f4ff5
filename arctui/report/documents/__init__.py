"""What `--json` prints, as structs. The JSON Schema is made from them, and their docstrings are its descriptions."""
