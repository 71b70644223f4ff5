import os
import signal
import threading

import pytest

from arctui.support.errors import ArctuiError
from arctui.support.forks import in_forks, usable_cores


def test_each_share_but_the_first_is_done_elsewhere_and_results_keep_their_order():
    results = in_forks(lambda share: (share * 100_000, os.getpid()), ["a", "b", "c"])
    assert [text for text, _ in results] == [share * 100_000 for share in "abc"]
    assert [pid == os.getpid() for _, pid in results] == [True, False, False]


def test_the_share_of_a_child_that_dies_is_done_here():
    parent = os.getpid()

    def work(share):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return share

    assert in_forks(work, [1, 2, 3]) == [1, 2, 3]


def test_all_is_done_here_if_no_process_can_be_started(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert in_forks(str, [1, 2]) == ["1", "2"]


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_is_raised_here_and_ends_the_other_children(failing):
    def work(share):
        if share == failing:
            raise ArctuiError("bad input")
        if share == 2:
            signal.pause()

    with pytest.raises(ArctuiError, match="bad input"):
        in_forks(work, [0, 1, 2])


def test_one_core_is_used_beside_another_thread():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    cores = usable_cores()
    done.set()
    assert cores == 1
