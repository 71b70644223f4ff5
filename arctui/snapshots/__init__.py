"""Compare snapshots with their baselines, and bless them."""
