"""Functions by checkpoints: the model, its file, and the pairs that the stepper walks."""
