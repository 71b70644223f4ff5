import os
import subprocess

from benchmarks.inputs import dump, functions
from tests.helpers import ARCTUI


def test_shell_completion(cli):
    assert "complete -o nosort" in cli("completion", "bash").out
    words = {"_ARCTUI_COMPLETE": "bash_complete", "COMP_WORDS": "arctui ce", "COMP_CWORD": "1"}
    assert "census" in subprocess.run(ARCTUI, env=os.environ | words, capture_output=True, text=True).stdout


def test_a_broken_pipe_is_silent(write):
    command = [*ARCTUI, "step", write("a.arc", dump(functions(20_000)))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
