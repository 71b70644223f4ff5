"""Run both back ends, compare them, find the cause of a difference, and record a replay."""
