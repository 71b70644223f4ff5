from arctui.support.job import Job
from arctui.support.pool import in_parallel


def test_a_crash_or_a_hang_costs_one_task():
    tasks = ["__import__('os')._exit(9)", "1 / 1", "__import__('time').sleep(60)", "1 / 0", "1 / 2"]
    results = list(in_parallel(eval, tasks, Job(), seconds=3))
    assert [result if isinstance(result, float) else type(result).__name__ for result in results] == [
        *("ArctuiError", 1.0, "TimeoutError", "ArctuiError", 0.5)
    ]
