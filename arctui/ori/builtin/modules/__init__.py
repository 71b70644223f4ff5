"""From a source to the modules that it imports, and what each name in them means."""
