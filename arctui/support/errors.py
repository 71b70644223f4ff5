"""Failures that are told to the user in a sentence, not a traceback."""


class ArctuiError(Exception):
    """A usage, input or infrastructure failure. The command line exits with 2."""


class Cancelled(Exception):
    """The user, or a newer run, stopped the work."""
