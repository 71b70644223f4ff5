import time
from threading import Thread

from arctui.support import watch
from arctui.support.job import Job
from arctui.support.stamps import stamp
from tests.helpers import wait_for
from tests.standins import FINAL


def test_an_idle_watch_reads_nothing_and_sees_a_new_log(write):
    root, looks, job, seen = write("corpus/empty/.keep", "").parent.parent, [], Job(), []

    def watched():
        looks.append(1)
        return [root, *root.rglob("*.log")]

    def wait():
        for _ in watch.changes(watched, job, stamp([root])):
            seen.append(1)

    thread = Thread(target=wait)
    thread.start()
    try:
        wait_for(lambda: len(looks) == 2)
        time.sleep(0.7)
        assert len(looks) == 2
        write("corpus/empty/build.log", FINAL)
        wait_for(lambda: seen)
    finally:
        job.cancel()
        thread.join()
