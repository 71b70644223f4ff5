import os
import subprocess

import pytest

from benchmarks.inputs import dump, functions
from tests.helpers import ARCTUI, SAMPLES


def test_shell_completion(cli):
    assert "complete -o nosort" in cli("completion", "bash").out
    words = {"_ARCTUI_COMPLETE": "bash_complete", "COMP_WORDS": "arctui ce", "COMP_CWORD": "1"}
    assert "census" in subprocess.run(ARCTUI, env=os.environ | words, capture_output=True, text=True).stdout


def test_a_broken_pipe_is_silent(write):
    command = [*ARCTUI, "step", write("a.arc", dump(functions(20_000)))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    "words", ["check --repair", "check --sarif", "check --html", "step --save", "reduce -o", "fuzz --count=1 -o"]
)
def test_an_option_is_not_taken_for_the_name_to_write_to(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    command, *options = words.split()
    target = [] if command == "fuzz" else [SAMPLES / "faults/one-arm-forgets.bad.arc"]
    result = cli(command, *target, *options, "--plain")
    assert result.code == 2
    assert "--plain looks like an option" in result.err
    assert not (tmp_path / "--plain").exists()
