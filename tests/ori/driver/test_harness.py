import shutil

from tests.samples import (
    PROGRAM,
)


def test_a_killed_run_leaves_nothing_in_the_next_ones_way(cli, toolchain):
    (toolchain.corpus / "a.ori").write_text(PROGRAM)
    (toolchain.root / "compiler/oric/target/arctui-borrowed").mkdir(parents=True)
    (toolchain.corpus / "arctui-scratch").mkdir()
    shutil.copy(toolchain.source, toolchain.corpus / "arctui-scratch/program.ori")
    assert cli("test", toolchain.corpus, "--bless").code == 0
    assert not (toolchain.corpus / "arctui-scratch").exists()
