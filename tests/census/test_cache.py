import pytest

from arctui.census import run as census_run
from tests.helpers import arc
from tests.standins import FINAL, SOURCE


@pytest.fixture
def judged(monkeypatch):
    """The documents that were not taken from the cache."""
    names, judge = [], census_run.judge_all

    def recording(documents, options, job):
        names[:] = documents
        return judge(documents, options, job)

    monkeypatch.setattr(census_run, "judge_all", recording)
    return names


def buckets(cli, *arguments):
    return list(cli("census", *arguments, "--json").json["buckets"])


def test_a_subfolders_builtins_are_in_the_key(cli, write):
    root = write("corpus/sub/a.arc", arc("%0: str = Apply @mine(); Return %0")).parent.parent
    write("corpus/sub/arctui.toml", "[builtins.mine]\n")
    assert buckets(cli, root) == ["static-clean"]
    write("corpus/sub/arctui.toml", "")
    assert buckets(cli, root) == ["static-unverified"]


def test_arctuis_own_code_and_the_limits_are_in_the_key(cli, write, judged, monkeypatch):
    root = write("corpus/a.arc", FINAL).parent
    seen = []
    for flags in ([], [], ["--timeout", 5], ["--max-memory", 500], []):
        buckets(cli, root, *flags)
        seen.append(bool(judged))
    monkeypatch.setattr(census_run, "code_digest", lambda *_: "another")
    buckets(cli, root)
    assert [*seen, bool(judged)] == [True, False, True, True, True, True]


@pytest.mark.parametrize(
    "name",
    ["stdlib/std/prelude.ori", "checkout/lib/v1.2", "checkout/lib/deep/mod.ori", "checkout/corpus/../../library/x.ori"],
)
def test_whatever_the_compiler_may_read_is_in_the_key(cli, toolchain, write, judged, monkeypatch, tmp_path, name):
    monkeypatch.setenv("ORI_STDLIB", str(write("stdlib/std/other.ori", "").parent))
    root = write("checkout/corpus/a.ori", 'use "../lib/v1.2" { f }\n' + SOURCE).parent
    write("checkout/lib/v1.2", 'use "./deep" { g }')
    buckets(cli, root)
    buckets(cli, root)
    assert not judged
    write(name, "// edited")
    buckets(cli, root)
    assert judged == ["a.ori"]


@pytest.mark.parametrize("name", ["ORI_SECRET_MODE", "LD_LIBRARY_PATH"])
def test_variables_that_are_never_shown_are_in_the_key(cli, toolchain, write, judged, monkeypatch, name):
    root = write("checkout/corpus/a.ori", SOURCE).parent
    for value in "12":
        monkeypatch.setenv(name, value)
        buckets(cli, root)
    assert judged == ["a.ori"]


@pytest.mark.parametrize(
    ("behaviour", "bucket"),
    [
        ({"build": {"signal": "SIGKILL"}}, "build-failed"),
        ({"build": {"hang": True}}, "timeout"),
        ({"codegen_error": "cannot find the linker"}, "build-failed"),
        ({"aot": {"signal": "SIGKILL"}}, "divergence"),
    ],
)
def test_only_finished_results_are_kept(cli, toolchain, write, behaviour, bucket):
    root = write("checkout/corpus/a.ori", SOURCE).parent
    toolchain.script(**behaviour)
    assert buckets(cli, root, "--timeout", 2) == [bucket]
    toolchain.script()
    assert buckets(cli, root, "--timeout", 2) == ["agree-admit"]


def test_a_file_edited_during_the_run_is_not_cached_as_it_was(cli, write, monkeypatch):
    path, judge = write("corpus/a.arc", arc("RcDec %0; RcDec %0; Resume", "%0: str [own]")), census_run.judge_all
    faulty = path.read_text()

    def editing(documents, options, job):
        path.write_text(FINAL)
        return judge(documents, options, job)

    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(census_run, "judge_all", editing)
        buckets(cli, path.parent)
    path.write_text(faulty)
    assert buckets(cli, path.parent) == ["static-fault/double-free"]


@pytest.mark.parametrize("start", [0, 4096, 8000])
def test_a_damaged_cache_is_made_again(cli, write, isolated, judged, start):
    root = write("corpus/a.arc", FINAL).parent
    buckets(cli, root)
    cache = isolated / "cache/arctui/census.sqlite"
    data = cache.read_bytes()
    cache.write_bytes(data[:start] + b"\xff" * (len(data) - start))
    assert [buckets(cli, root), buckets(cli, root), judged] == [["agree-admit"], ["agree-admit"], []]
