import pytest

from tests.helpers import arc
from tests.standins import FINAL, LOWERED


@pytest.mark.parametrize(("receiver", "verdict"), [("Cache", "unverified"), ("[str]", "clean")])
def test_a_method_of_a_users_type_is_no_builtin(cli, write, receiver, verdict):
    text = arc("%1: int [Scalar] = Apply @get(%0 [borrow]); Return %1", f"%0: {receiver} [borrow]", "int")
    assert cli("check", write("a.arc", text), "--json").json["verdict"] == verdict


def test_a_function_that_lacks_the_checkpoint_is_unverified(cli, write):
    write("corpus/a.main.merge_blocks.after.arc", FINAL)
    result = cli("check", write("corpus/b.main.lowered.arc", LOWERED).parent, "--at", "merge_blocks", "--json")
    assert (result.code, result.json["unverified"][0]["message"]) == (3, "it has no checkpoint named merge_blocks")
