"""All that is Lean 4's: its `dialect`, and the `driver` that runs `lean`."""
