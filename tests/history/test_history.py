import csv
import gzip
import os
import random
import shlex
import shutil

import pytest

from arctui.engines.protocol import Options
from arctui.history import versions
from arctui.history.request import HistoryRequest
from arctui.sessions.stepper import StepperSession
from arctui.support import process
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import arc
from tests.repositories import Repo, needs_git
from tests.samples import LEAKY
from tests.standins import FINAL, LOWERED, SOURCE

NAME = "a.main.realize_rc_reuse.after.arc"
FILE = f"corpus/{NAME}"
DOUBLED = FINAL.replace("    Return", "    RcDec %0 [FatPtr]\n    Return")


def padded(text, number=7):
    """The same function, with its rows moved down."""
    return text.replace("  bb0:\n", f"  bb0:\n    %9: int [Scalar] = {number}\n")


def two_strings(*, leaking=""):
    rows = [f'%{at}: str [FatVal] = "string {name}, which is too long to be inline"' for at, name in enumerate("ab")]
    rows += (f"RcDec %{at} [FatPtr]" for at, name in enumerate("ab") if name not in leaking)
    return arc("; ".join([*rows, "%2: () [Scalar] = ()", "Return %2"]), name="main")


@pytest.fixture
def check(cli):
    def run(target="corpus", *options):
        result = cli("check", target, "--history", "--json", *options)
        found = result.json
        result.verdicts = [(commit["subject"] or commit["label"], commit["verdict"]) for commit in found["commits"]]
        result.blamed = [finding["blessed_by"]["id"] for finding in found["findings"]]
        return result

    return run


@pytest.mark.parametrize("target", [FILE, "corpus", "corpus/a.ori", "."])
def test_the_commit_that_blessed_a_fault_is_named_however_the_fault_moves_later(repo, check, target):
    repo.commit("add", {FILE: FINAL, "corpus/a.ori": SOURCE})
    repo.commit("unrelated", {"README.md": "words"})
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.commit("shift", {FILE: padded(LEAKY)})
    result = check(target)
    assert (result.code, result.blamed) == (1, [bad])
    assert result.verdicts == [("add", "clean"), ("bless", "fault"), ("shift", "fault")]
    assert [[fault["kind"] for fault in commit["blessed"]] for commit in result.json["commits"]] == [[], ["leak"], []]
    (finding,) = result.json["findings"]
    assert (finding["phase"], finding["may_be_older"], finding["fixed_by"]) == (bad[:7], False, None)
    assert finding["repair"]["edits"][0]["instruction"] == "RcDec %0 [FatPtr]"
    assert repo.git("show", finding["file"]) == LEAKY.strip()


def test_a_fault_that_was_fixed_is_a_note_and_one_that_returns_is_new(repo, check):
    first = repo.commit("bless", {FILE: LEAKY})
    fix = repo.commit("fix", {FILE: FINAL})
    result = check()
    (note,) = result.json["notes"]
    assert (result.code, note["blessed_by"]["id"], note["fixed_by"]["id"]) == (0, first, fix)
    assert result.json["commits"][1]["fixed"] == [{"kind": "leak", "function": "main", "path": FILE}]
    again = repo.commit("revert", {FILE: LEAKY})
    assert check().blamed == [again]


def test_trading_one_leak_for_another_blesses_a_fault(repo, check):
    repo.commit("first", {FILE: two_strings(leaking="a")})
    trade = repo.commit("trade", {FILE: two_strings(leaking="b")})
    assert check().blamed == [trade]


def test_step_has_a_checkpoint_for_each_commit(repo, cli):
    ids = [repo.commit("add", {FILE: FINAL}), repo.commit("bless [b]<i>", {FILE: LEAKY})]
    found = cli("step", FILE, "--history", "--json").json
    (function,) = found["functions"]
    points = function["checkpoints"]
    assert [(point["phase"], point["commit"]["id"]) for point in points] == [(name[:7], name) for name in ids]
    assert [(point["ir"], point["verdict"]) for point in points] == [(FINAL, "clean"), (LEAKY, "fault")]
    assert [change["kind"] for change in points[1]["changes"]] == ["release-removed"]
    assert (found["engine"], points[1]["recorded_phase"]) == ("recorded", "realize_rc_reuse")
    text = cli("step", FILE, "--history", "--at", ids[1]).out
    assert f"── {ids[1][:7]} ✗ bless [b]<i>" in text and f"── {ids[0][:7]}" not in text
    assert "blessed a leak fault in @main" in text


@pytest.mark.parametrize("verb", ["step", "check"])
def test_the_report_names_the_commit_and_keeps_its_subject_as_text(repo, cli, verb):
    repo.commit("add", {FILE: FINAL})
    bad = repo.commit("bless <script>x</script>", {FILE: LEAKY})
    cli(verb, "corpus", "--history", "--html", "report.html")
    page = (repo.root / "report.html").read_text()
    assert "Commits" in page and f"blessed by: {bad[:7]}" in page and "<script>x" not in page


def test_the_stepper_opens_on_the_blessing_and_lists_each_commits_verdict(repo):
    ids = [repo.commit(name, {FILE: text})[:7] for name, text in [("add", FINAL), ("bless", LEAKY), ("fix", FINAL)]]
    request = HistoryRequest(Target(repo.root / FILE, Options()))
    session = StepperSession(request)
    comparison = session.load(request, Job())
    session.take(request, comparison)
    assert session.walk.step.phase == ids[2]
    session.take_verdicts(session.check(comparison, Job()))
    rows = [row.text for row in session.view(120).passes.lines]
    assert rows == [f" ✓ {ids[0]} add", f"▸✗ {ids[1]} bless", f" ✓ {ids[2]} fix"]
    assert f"1 earlier fault, blessed by {ids[1]}" in "".join(text for text, _ in session.answer())
    assert session.command().endswith(f"--history --function main --at {ids[1]}")
    assert session.preview_repair().title == f"Repair of @main at {ids[1]}"
    assert "cannot be run" in session.execute().text


def test_a_findings_command_opens_its_commit(repo, check, cli):
    repo.commit("add", {FILE: FINAL, FILE.replace("a.main", "b.main"): FINAL})
    repo.commit("bless", {FILE: LEAKY, FILE.replace("a.main", "b.main"): padded(FINAL)})
    (function,) = cli(*shlex.split(check().json["findings"][0]["command"])[1:], "--json").json["functions"]
    assert [point["ir"] for point in function["checkpoints"]] == [LEAKY]


@pytest.mark.parametrize(
    ("new", "text"),
    [
        ("corpus/b.main.realize_rc_reuse.after.arc", LEAKY),
        ("corpus/a.start.realize_rc_reuse.after.arc", LEAKY.replace("@main", "@start")),
        (f"elsewhere/deep/{NAME}", LEAKY),
        # So little is left that git sees a deletion and an addition.
        (f"elsewhere/{NAME}", LEAKY + "// a comment\n" * 99),
    ],
)
@pytest.mark.parametrize("committed", [True, False])
def test_a_file_is_followed_through_a_rename(repo, check, new, text, committed):
    repo.commit("add", {FILE: FINAL})
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.write({FILE: None, new: text})
    repo.commit("move") if committed else repo.git("add", "--all")
    for target in (new, os.path.dirname(new)):
        result = check(target)
        assert (result.blamed, len(result.json["functions"])) == ([bad], 1)
        (file,) = result.json["commits"][-1]["files"]
        assert (file["event"], file["renamed_from"], file["path"]) == ("renamed", FILE, new)


def test_a_move_that_is_not_even_staged_is_followed(repo, check):
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.write({FILE: None, "corpus/b.main.realize_rc_reuse.after.arc": LEAKY})
    assert check().blamed == [bad]


def test_a_file_that_only_looks_like_a_deleted_one_is_new(repo, check):
    repo.commit("old", {FILE: LEAKY})
    new = repo.commit("new", {FILE: None, "corpus/b.other.tail_calls.after.arc": LEAKY.replace("@main", "@other")})
    assert check().blamed == [new]


def test_a_deleted_file_keeps_its_history_and_has_no_say_in_the_verdict(repo, check, cli):
    bad = repo.commit("bless", {FILE: LEAKY, "corpus/b.arc": FINAL})
    gone = repo.commit("delete", {FILE: None})
    result = check()
    assert (result.code, result.verdicts) == (0, [("bless", "fault"), ("delete", "clean")])
    assert [(note["blessed_by"]["id"], note["fixed_by"]["id"]) for note in result.json["notes"]] == [(bad, gone)]
    alone = check(FILE)
    assert (alone.code, alone.verdicts) == (3, [("bless", "fault"), ("delete", None)])
    assert cli("step", FILE, "--history", "--json").json["functions"][0]["removed_by"]["id"] == gone
    repo.commit("delete the rest", {"corpus/b.arc": None})
    shutil.rmtree(repo.root / "corpus")
    assert len(check().json["commits"]) == 3
    back = repo.commit("restore", {FILE: LEAKY})
    assert check(FILE).blamed == [back]


def test_a_file_that_leaves_the_folder_is_deleted_from_it(repo, check):
    repo.commit("add", {FILE: LEAKY, "corpus/b.arc": FINAL})
    repo.commit("move out", {FILE: None, f"other/{NAME}": LEAKY})
    repo.commit("edit outside", {f"other/{NAME}": DOUBLED})
    assert check().verdicts == [("add", "fault"), ("move out", "clean")]


def test_a_merge_is_not_blamed_for_what_its_branch_blessed(repo, check):
    repo.commit("add", {FILE: FINAL})
    repo.git("switch", "-c", "side")
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.git("switch", "main")
    repo.commit("meanwhile", {"corpus/b.arc": FINAL})
    repo.merge("side")
    result = check()
    assert result.blamed == [bad]
    assert dict(result.verdicts) == {"add": "clean", "bless": "fault", "meanwhile": "clean", "merge side": "fault"}


def test_a_merge_that_joins_two_faults_blames_each_branch(repo, check):
    repo.commit("add", {FILE: two_strings()})
    repo.git("switch", "-c", "side")
    theirs = repo.commit("theirs", {FILE: two_strings(leaking="b")})
    repo.git("switch", "main")
    ours = repo.commit("ours", {FILE: two_strings(leaking="a")})
    moved = f"corpus/moved/{NAME}"
    repo.commit("move", {FILE: None, moved: two_strings(leaking="a")})
    merge = repo.merge("side", {moved: two_strings(leaking="ab")})
    result = check()
    assert result.blamed == [ours, theirs]
    assert result.json["findings"][1]["introduced_by"] == f'{theirs[:7]} "theirs", merged by {merge[:7]}'


def test_a_merge_is_blamed_for_a_fault_that_neither_branch_had(repo, check):
    repo.commit("add", {FILE: FINAL})
    repo.git("switch", "-c", "side")
    repo.commit("theirs", {FILE: padded(FINAL, 1)})
    repo.git("switch", "main")
    repo.commit("ours", {FILE: padded(FINAL, 2)})
    merge = repo.merge("side", {FILE: LEAKY})
    assert check().blamed == [merge]


@pytest.mark.parametrize("seed", range(8))
def test_any_graph_of_commits_agrees_with_checking_each_tree(repo, check, seed):
    chance = random.Random(seed)
    names = ["corpus/a.arc", f"corpus/{NAME}", "corpus/b.main.tail_calls.after.arc"]
    commits = [([], dict.fromkeys(names, FINAL))]
    for at in range(1, 25):
        parents = chance.sample(range(max(0, at - 4), at), min(at, chance.choice([1, 1, 2, 3])))
        files = {name: commits[chance.choice(parents)][1][name] for name in names}
        if chance.random() < 0.7:
            files[chance.choice(names)] = padded(chance.choice([FINAL, FINAL, LEAKY]), at)
        commits.append((parents, files))
    repo.load(commits)

    def leaks(at, name):
        return "RcDec" not in commits[at][1][name]

    found = check().json
    for commit in found["commits"]:
        at = int(commit["subject"])
        assert commit["verdict"] == ("fault" if any(leaks(at, name) for name in names) else "clean")
        new = {name for name in names if leaks(at, name) and not any(leaks(old, name) for old in commits[at][0])}
        assert {fault["path"] for fault in commit["blessed"]} == new
    blessings = {(commit["id"], fault["path"]) for commit in found["commits"] for fault in commit["blessed"]}
    standing = {(each["blessed_by"]["id"], shlex.split(each["command"])[2]) for each in found["findings"]}
    assert standing <= blessings
    assert {name for _, name in standing} == {name for name in names if leaks(len(commits) - 1, name)}


@pytest.mark.parametrize("seed", [*range(7), 51])
def test_any_graph_with_moves_and_deletions_agrees_with_each_tree(repo, check, seed):
    chance = random.Random(seed)
    folders = ["corpus", "corpus/x", "out" if seed % 2 else "corpus/y"]
    names = [f"{folder}/{stem}.main.tail_calls.after.arc" for folder in folders for stem in "ab"]
    commits = [([], {names[0]: FINAL})]
    for at in range(1, 30):
        parents = chance.sample(range(max(0, at - 4), at), min(at, chance.choice([1, 1, 2])))
        files = {name: text for name in names if (text := commits[chance.choice(parents)][1].get(name))}
        moved = files.pop(chance.choice(names), None)
        if chance.random() < 0.8:
            files[chance.choice(names)] = moved or padded(chance.choice([FINAL, LEAKY]), at)
        commits.append((parents, files))
    repo.load(commits)

    def inside(at):
        return {name: "RcDec" not in text for name, text in commits[at][1].items() if name.startswith("corpus/")}

    found = check().json
    for commit in found["commits"]:
        leaks = inside(int(commit["subject"])).values()
        # A file that is moved in later counts while it is still outside.
        if any(leaks) or "out" not in folders:
            assert commit["verdict"] == ("fault" if any(leaks) else "clean" if leaks else None)
    assert {each["file"]: each["verdict"] == "fault" for each in found["functions"]} == inside(len(commits) - 1)
    assert len(found["findings"]) == sum(inside(len(commits) - 1).values())


def test_a_commit_can_bless_a_fault_in_a_file_that_it_does_not_touch(repo, check, cli):
    helper = "corpus/a.helper.realize_rc_reuse.after.arc"
    borrows = arc("%1: () [Scalar] = (); Return %1", "%0: str [borrow]", name="helper")
    takes = arc("RcDec %0 [FatPtr]; %1: () [Scalar] = (); Return %1", "%0: str [own]", name="helper")
    repo.commit("add", {FILE: FINAL.replace("ori_print", "helper"), helper: borrows})
    repo.commit("harmless", {helper: padded(borrows)})
    repo.commit("take it", {helper: takes})
    result = check(FILE)
    assert [name for name, _ in result.verdicts] == ["add", "take it"]
    assert result.json["commits"][1]["files"][0]["event"] == "affected"
    assert result.verdicts[1][1] == cli("check", "corpus", "--json").json["verdict"] != "clean"


def test_a_lowered_baseline_leaves_its_verdict_to_a_later_one(repo, check):
    repo.commit("lowered", {"corpus/a.main.lowered.arc": LOWERED})
    repo.commit("final", {FILE: FINAL})
    assert (check().code, check().verdicts) == (0, [("lowered", "unverified"), ("final", "clean")])
    assert check("corpus/a.main.lowered.arc").code == 3


@pytest.mark.parametrize("damage", ["<<<<<<< ours\n" + FINAL, "", b"\0" * 99])
def test_a_version_that_cannot_be_read_repairs_nothing_and_hides_no_doubt(repo, check, damage):
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.commit("damage", {FILE: damage})
    assert (check().code, check().verdicts[-1]) == (3, ("damage", "unverified"))
    assert check().json["notes"][0]["fixed_by"] is None
    repo.commit("restore", {FILE: LEAKY})
    assert check().blamed == [bad]
    repo.commit("damage", {FILE: damage})
    repo.commit("other fault", {FILE: DOUBLED})
    assert [finding["may_be_older"] for finding in check().json["findings"]] == [True]


def test_each_function_of_a_dump_has_its_own_history(repo, check):
    other = FINAL.replace("@main", "@other")
    repo.commit("add", {"arc.golden": FINAL + other})
    bad = repo.commit("bless", {"arc.golden": other + LEAKY})
    repo.commit("drop one", {"arc.golden": LEAKY})
    result = check("arc.golden")
    assert (result.blamed, [each["name"] for each in result.json["functions"]]) == ([bad], ["main"])


def test_a_shallow_clone_says_that_the_fault_may_be_older_and_is_never_green(repo, check, monkeypatch):
    repo.commit("bless", {FILE: LEAKY})
    edge = repo.commit("shift", {FILE: padded(LEAKY)})
    repo.commit("unrelated", {"README.md": "words"})
    repo.git("clone", "--depth=2", repo.root.as_uri(), "../clone")
    monkeypatch.chdir("../clone/corpus")
    result = check(NAME)
    (finding,) = result.json["findings"]
    assert (result.blamed, finding["may_be_older"]) == ([edge], True)
    assert "shallow" in finding["introduced_by"] and "git fetch --unshallow" in result.json["problems"][0]
    (repo.root / "../clone" / FILE).write_text(FINAL)
    assert check(NAME).code == 3


@pytest.mark.parametrize("staged", [False, True])
def test_uncommitted_edits_are_the_last_checkpoint(repo, check, staged):
    repo.commit("add", {FILE: FINAL, ".gitignore": "ignored.arc"})
    repo.write({FILE: LEAKY, "corpus/new.arc": DOUBLED, "corpus/ignored.arc": FINAL})
    if staged:
        repo.git("add", "--all")
    result = check()
    assert (result.blamed, result.verdicts) == ([None, None], [("add", "clean"), ("uncommitted", "fault")])
    assert [file["event"] for file in result.json["commits"][1]["files"]] == ["changed", "added", "added"]
    assert result.json["findings"][0]["file"] == FILE


def test_a_checkout_with_other_line_ends_has_no_edits(repo, check):
    repo.commit("add", {FILE: FINAL, ".gitattributes": "*.arc text eol=crlf"})
    repo.write({FILE: None})
    repo.git("checkout", ".")
    assert b"\r\n" in (repo.root / FILE).read_bytes()
    assert check().verdicts == [("add", "clean")]


def test_check_at_a_commit_judges_the_files_as_they_then_stood(repo, check, cli):
    repo.commit("bless", {FILE: LEAKY})
    middle = repo.commit("unrelated", {"README.md": "words"})
    repo.commit("fix and move", {FILE: None, f"moved/{NAME}": FINAL})
    assert (check("moved").code, check("moved", "--at", middle[:9]).code) == (0, 1)
    assert "no commit" in cli("check", "moved", "--history", "--at", "realize_rc_reuse").err


@pytest.mark.parametrize("name", ["-x", "a b", "*", ":(glob)[a]", "new\nline", 'é"\\', "\x1b[31m", "caf\udce9"])
def test_odd_names(repo, check, cli, name, tmp_path):
    odd = Repo(tmp_path / f"top {name}")
    path = f"{name}/{name}.arc"
    odd.commit("add", {path: FINAL, "other/other.arc": DOUBLED})
    bad = odd.commit("\x1b[31m :100644", {path: LEAKY})
    for target in (odd.root / path, odd.root / name):
        assert check(target).blamed == [bad]
    assert "\x1b" not in cli("step", odd.root / path, "--history").out


def test_the_users_git_settings_change_nothing(repo, check, monkeypatch):
    repo.commit("add", {f"old/{NAME}": FINAL})
    repo.commit("blessé", {f"old/{NAME}": LEAKY})
    repo.commit("move", {f"old/{NAME}": None, "corpus/b.main.realize_rc_reuse.after.arc": LEAKY})
    usual = check().json
    settings = {"log.showRoot": "false", "log.follow": "true", "diff.renames": "copies", "color.ui": "always"}
    settings |= {"diff.relative": "true", "core.abbrev": "12", "i18n.logOutputEncoding": "latin1"}
    for key, value in (settings | {"log.decorate": "full", "diff.external": "false"}).items():
        repo.git("config", key, value)
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    monkeypatch.setenv("GIT_DIR", ".git")
    assert check().json == usual


def test_other_kinds_of_repository_and_file(tmp_path, monkeypatch, check):
    needs_git(monkeypatch)
    repo = Repo(tmp_path / "repo", "--object-format=sha256")
    repo.commit("add", {"corpus/a.arc.gz": gzip.compress(FINAL.encode()), "corpus/target/skipped.arc": LEAKY})
    bad = repo.commit("bless", {"corpus/a.arc.gz": gzip.compress(LEAKY.encode())})
    repo.git("worktree", "add", "../second")
    (tmp_path / "link").symlink_to("second/corpus")
    result = check(tmp_path / "link")
    assert (result.blamed, len(result.verdicts)) == ([bad], 2)


def test_what_has_no_history_says_why(repo, cli, write, tmp_path, monkeypatch):
    def complaint(*arguments):
        result = cli(*arguments, "--history")
        assert result.code == 2
        return result.err

    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    assert "needs a git repository" in complaint("step", write("outside/a.arc", FINAL))
    assert "no commits yet" in complaint("check", ".")
    repo.commit("add", {FILE: FINAL, "src/b.ori": SOURCE, "notes.txt": "words"})
    assert "no `.arc` files" in complaint("check", "src")
    assert "no baselines" in complaint("step", "src/b.ori")
    assert "no IR by this name" in complaint("check", "missing.arc")
    assert "no ARC IR found" in complaint("check", "notes.txt")
    assert "stdin" in complaint("check", "-")
    assert "compiles nothing" in complaint("check", "corpus", "--engine", "builtin")
    assert "drop --history" in complaint("check", FILE, "--repair", "out.arc")
    assert "--html" in complaint("step", FILE, "--save", "out.json")
    monkeypatch.setattr(versions, "MAX_VERSIONS", 0)
    assert "name a part of it" in complaint("check", FILE)
    monkeypatch.setenv("PATH", "")
    assert "cannot run git" in complaint("check", FILE)


def test_a_merge_that_undoes_a_fix_brings_the_old_fault_back(repo, check):
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.git("checkout", "-b", "side")
    repo.commit("shift", {FILE: padded(LEAKY)})
    repo.git("checkout", "main")
    repo.commit("fix", {FILE: FINAL})
    repo.merge("side", {FILE: padded(LEAKY, 8)})
    result = check()
    assert (result.blamed, result.json["findings"][0]["fixed_by"]) == ([bad], None)


def test_a_baseline_of_another_program_and_function_is_new_though_git_pairs_them(repo, check):
    repo.commit("add", {FILE: LEAKY})
    other = LEAKY.replace("@main", "@other")
    bad = repo.commit("replace", {FILE: None, "corpus/b.other.realize_rc_reuse.after.arc": other})
    assert repo.git("show", "--format=", "--name-status").startswith("R")
    assert check().blamed == [bad]


def test_every_version_is_held_to_the_rules_that_are_named(repo, check):
    repo.commit("add", {FILE: FINAL})
    assert [check("corpus", "--rules", name).json["rules"] for name in ("april", "latest")] == ["april", "latest"]


def test_at_takes_any_name_that_git_does(repo, check, cli):
    good = repo.commit("add", {FILE: FINAL})
    repo.git("tag", "--annotate", "--message", "first", "v1")
    bad = repo.commit("bless", {FILE: LEAKY})
    repo.commit("unrelated", {"README.md": "words"})
    repo.commit("fix", {FILE: FINAL})
    for name, code, commit in (("v1", 0, good), ("HEAD~1", 1, bad), (bad[:6], 1, bad)):
        assert check("corpus", "--at", name).code == code
        (function,) = cli("step", "corpus", "--history", "--at", name, "--json").json["functions"]
        assert [point["commit"]["id"] for point in function["checkpoints"]] == [commit]
    repo.git("checkout", good)
    for verb in ("check", "step"):
        for name in ("main", "nonsense", "--all", "uncommitted"):
            assert "no commit up to HEAD" in cli(verb, "corpus", "--history", f"--at={name}", "--json").json["error"]


def test_a_repository_inside_the_folder_is_named_and_not_taken_for_an_edit(repo, check, cli):
    repo.commit("add", {FILE: FINAL})
    inner = Repo(repo.root / "corpus/inner")
    bad = inner.commit("bless", {f"deep/{NAME}": LEAKY})
    repo.commit("add a submodule")
    result = check()
    assert (result.code, result.verdicts) == (3, [("add", "clean")])
    assert result.json["problems"][0].startswith("corpus/inner: this is a git repository of its own")
    assert check("corpus/inner").blamed == [bad]


def test_a_linked_worktree_is_read_and_watched_by_its_own_head(repo, check):
    repo.commit("add", {FILE: FINAL})
    repo.git("worktree", "add", "linked")
    repo.write({f"linked/{FILE}": LEAKY})
    watched = HistoryRequest(Target(repo.root / "linked/corpus", Options())).inputs()[-1]
    before = watched.read_bytes()
    repo.git("-C", "linked", "commit", "--all", "--message", "bless")
    assert watched.read_bytes() != before
    assert check("linked/corpus").blamed == [repo.git("rev-parse", "linked")]


def test_lean_keeps_its_own_names(repo, check, cli):
    clean = "def f._boxed (x_1 : obj) : tagged :=\n  dec x_1;\n  let x_2 : tagged := 0;\n  ret x_2\n"
    repo.commit("add", {"corpus/a.lcnf": clean})
    bad = repo.commit("bless", {"corpus/a.lcnf": clean.replace("  dec x_1;\n", "")})
    assert "blessed a leak fault in f._boxed " in cli("check", "corpus", "--history").out
    assert check("corpus", "--function", "f").blamed == [bad]


def test_a_long_history_takes_four_processes(repo, check, monkeypatch):
    repo.load([([at - 1] if at else [], {FILE: padded(LEAKY if at >= 120 else FINAL, at)}) for at in range(200)])
    verbs = []
    run = process.run
    monkeypatch.setattr(process, "run", lambda command, **given: verbs.append(command[2]) or run(command, **given))
    found = check().json
    assert verbs == ["rev-parse", "log", "diff", "cat-file"]
    assert (len(found["commits"]), found["findings"][0]["blessed_by"]["subject"]) == (200, "120")


def test_upstreams_versions_get_the_verdicts_that_they_are_labelled_with(repo, check, corpus):
    def table(name):
        with open(corpus / "ori" / name) as file:
            return {row["path"]: row for row in csv.DictReader(file, delimiter="\t")}

    labels = table("verdicts.tsv")
    rows = [row for row in table("manifest.tsv").values() if row["path"].startswith(("history/", "snapshots/"))]
    rows = [row for row in rows if row["path"] in labels]
    tree = {}
    commits = []
    for at, row in enumerate(rows):
        tree = tree | {row["upstream_path"]: (corpus / "ori" / row["path"]).read_text()}
        commits.append(([at - 1] if at else [], tree))
    repo.load(commits)
    allowed = {"not-fault": {"clean", "unverified"}, "either": {"clean", "unverified", "fault"}}
    found = check("compiler").json["commits"]
    assert len(found) == len(rows)
    for commit, row in zip(found, rows, strict=True):
        label = labels[row["path"]]
        (verdict,) = [file["verdict"] for file in commit["files"] if file["path"] == row["upstream_path"]]
        assert verdict in allowed.get(label["verdict"], {label["verdict"]}), row["path"]
        assert [fault["kind"] for fault in commit["blessed"]] == (
            [label["kind"]] if label["verdict"] == "fault" else []
        )
