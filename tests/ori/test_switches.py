from tests.helpers import SAMPLES


def test_an_unknown_switch_is_refused(cli):
    result = cli("check", SAMPLES / "tour.ori", "--env", "ORI_DISABLE_MERGE_BLOKS=1")
    assert (result.code, "ORI_DISABLE_MERGE_BLOCKS" in result.err) == (2, True)
