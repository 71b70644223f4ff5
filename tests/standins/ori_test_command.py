"""The stand-in's `ori test`."""


def ori_test(script, arguments):
    """What to print, and how to end."""
    return script["llvm_tests" if "--backend=llvm" in arguments else "tests"]
