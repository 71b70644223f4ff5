"""Room for deep recursion: trees are walked recursively, and so are Ori's own calls in the evaluator."""

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_STACK_BYTES = 1024 * 2**20
_PYTHON_FRAMES = 2_000_000
_lock = threading.Lock()
_users = 0
_usual_limit = 0


def with_deep_stack(task: Callable[[], T]) -> T:
    """Run a task on a thread whose stack is reserved large, though only what it uses is touched."""
    global _users, _usual_limit
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(task())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    with _lock:
        if not _users:
            _usual_limit = sys.getrecursionlimit()
        _users += 1
        sys.setrecursionlimit(_PYTHON_FRAMES)
        usual_size = threading.stack_size(_STACK_BYTES)
        thread.start()
        threading.stack_size(usual_size)
    thread.join()
    with _lock:
        _users -= 1
        if not _users:
            sys.setrecursionlimit(_usual_limit)
    if errors:
        raise errors[0]
    return results[0]
