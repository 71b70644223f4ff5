import pytest

from tests.samples import (
    AFTER,
    PROGRAM,
)
from tests.standins import FINAL, LOWERED
from tests.work import counting_calls


@pytest.mark.parametrize("layout", ["checkout/compiler/oric/tests/aims-snapshots/{0}/p{1}.ori", "{0}/d{1}/a.ori"])
def test_testing_is_linear_in_programs(cli, toolchain, write, tmp_path, layout):
    def cost(count):
        for number in range(count):
            source = write(layout.format(count, number), PROGRAM)
            write(f"ci{count}/d{number}/a.main.lowered.arc", LOWERED)
            write(f"ci{count}/d{number}/{AFTER}", FINAL)
        in_checkout = "checkout" in layout
        arguments = [source.parent] if in_checkout else [source.parent.parent, "--actual", tmp_path / f"ci{count}"]
        with counting_calls() as calls:
            cli("test", *arguments, "--bless")
        return sum(calls)

    cost(2)
    assert cost(200) < 12 * cost(20)
