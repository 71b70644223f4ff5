"""Folders that the tests of a command and those of its screen both start from."""

from arctui.engines.protocol import Options
from arctui.snapshots.runner import Corpus
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import arc
from tests.samples import EDITED, HALF_RUN, LEAKY, PROGRAM
from tests.standins import FINAL


def blessed_corpus(cli, write):
    """Two programs that pass."""
    write("corpus/b.ori", PROGRAM)
    root = write("corpus/a.ori", PROGRAM).parent
    assert cli("test", root, "--bless").code == 0
    return root


def edited_corpus(cli, write):
    """Three programs that were blessed by `test --bless`, and then edited."""
    for name in ("a", "b", "deep/c"):
        write(f"corpus/{name}.ori", PROGRAM)
    root = write("corpus/a.ori", PROGRAM).parent
    assert cli("test", root, "--bless").code == 0
    for name in ("a", "b", "deep/c"):
        write(f"corpus/{name}.ori", EDITED)
    return root


def ir_corpus(write):
    write("corpus/leak.arc", LEAKY)
    write("corpus/half.arc", HALF_RUN)
    write("corpus/helper.arc", arc("Resume"))
    return write("corpus/good.arc", FINAL).parent


def pending(folder):
    results = Corpus(Target(folder, Options())).run(Job())
    return [snapshot for result in results for snapshot in result.snapshots if snapshot.is_pending]
