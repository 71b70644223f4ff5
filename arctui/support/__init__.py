"""Configuration, themes, child processes, files and file watching."""
