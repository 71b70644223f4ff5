"""The `recorded` engine, which reads the baselines beside a source."""
