import re

from benchmarks import real


def test_the_benchmark_input_is_clean_varied_and_changed_here_and_there(cli, write):
    before, after = real.pair(6_000, folder=real.SAMPLES)
    bodies = [re.sub(r"^fn @[^(]*|%\d+", "", text) for text in before.split("\n\n")]
    assert len(set(bodies)) == len(bodies)
    assert cli("check", write("a.arc", before)).code == 0
    assert cli("diff", write("a.arc", before), write("b.arc", after)).code == 1
