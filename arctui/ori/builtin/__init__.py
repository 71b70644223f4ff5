"""A compact reference compiler for core Ori. It is not the Ori compiler, and only `sources` imports it."""
