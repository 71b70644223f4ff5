"""A baseline's git commits as its checkpoints: a verdict for each, and the commit that blessed each fault."""
