"""Seeded programs in ARC IR whose reference counting is right by construction, and what must hold of them."""
