"""Real Bazel builds the example, with no network."""

import json
import re
import shutil
from pathlib import Path

from afdo_builder import write
from gcda_files import arcs_in, gcda
from offline_bazel import bazel, set_up_offline, spawns_in
from stores import fill
from tools import ROOT, generate, merge
from tracefiles import data_of, section

MORE_RULES = """
platform(name = "host")

load(":unpack.bzl", "as_tree")

as_tree(name = "tree", srcs = glob(["more/*"]))

profile_merge(
    name = "weighted",
    srcs = [":tree"] + glob(["profiles/000*"]),
    weighted_srcs = {"profiles/0011": "2.5"},
    data = ["names"],
    options = ["--remapping-file=$(location names)", "--text"],
    out = "weighted.txt",
    fan_in = 2,
    threads = 1,
    tool = ":profuse_files",
)

[profile_merge(
    name = mode,
    srcs = glob(["*.afdo"]),
    options = ["--discriminators=" + mode],
    fan_in = 2,
    tool = ":profuse_files",
) for mode in ["fold", "scale"]]

profile_merge(
    name = "coverage",
    srcs = glob(["*.info"]),
    options = ["--path-prefix-map=/b=src", "--exclude-source=src/b.c", "--forget-test-names", "--max-skipped=1"],
    out = "coverage.dat",
    fan_in = 2,
    tool = ":profuse_files",
)

as_tree(name = "root", srcs = glob(["runs/0/*.*"]))

[profile_merge(
    name = "gcda%d" % fan_in,
    srcs = [":root"] + glob(["runs/**/*.gcda"]),
    options = ["--failure-mode=all"],
    out_dir = "counts%d" % fan_in,
    root_depth = 2,
    fan_in = fan_in,
    tool = ":profuse_files",
) for fan_in in [2, 100]]
"""

AS_TREE = """
def _impl(ctx):
    tree = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(executable = "/bin/cp", arguments = [file.path for file in ctx.files.srcs] + [tree.path],
                    inputs = ctx.files.srcs, outputs = [tree])
    return [DefaultInfo(files = depset([tree]))]

as_tree = rule(implementation = _impl, attrs = {"srcs": attr.label_list(allow_files = True)})
"""


def set_up_workspace(top):
    set_up_offline(top)
    Path("BUILD.bazel").write_text(Path("BUILD.bazel").read_text() + MORE_RULES)
    Path("unpack.bzl").write_text(AS_TREE)
    Path("names").write_text("function0 function1\nfunction1 function2\n")
    for number in range(3):
        fill(f"runs/{number}", {"a.gcda": gcda(1), "sub/a.gcda": gcda(10, cfg=number // 2), "a.c": "int a;"})
    for name in "abc":
        write(f"{name}.afdo", 2, {("f", (1, 0x400)): 10})
        Path(f"{name}.info").write_text(f"TN:{name}\n" + section("DA:1,1", "/b/a.c") + section("DA:2,1", "/b/b.c"))


def test_the_tree_gives_the_flat_merge_and_reruns_one_path(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scripts/bazel", "rules")
    monkeypatch.chdir("rules/example")
    set_up_workspace(tmp_path)
    paths = generate("raw10", files=30, functions=10)
    generate("raw10", "more", functions=12)
    Path("profiles/cut").write_bytes(paths[0].read_bytes()[:99])

    def build(*targets, base="base"):
        """Gives the levels of the actions that ran, where the root's is None, and how many the disk cache served."""
        log = tmp_path / "log.json"
        result = bazel(tmp_path / base, "build", f"--execution_log_json_file={log}", *targets)
        assert "does not act on a partial merge" not in result.stderr
        spawns = spawns_in(log)
        ran = [spawn for spawn in spawns if not spawn.get("cacheHit")]
        assert all("sandbox" in spawn["runner"] for spawn in ran)
        levels = [re.search(r"partials/(\d+)-", spawn["listedOutputs"][0]) for spawn in ran]
        assert Path("bazel-bin/app.profdata").read_bytes() == merge("--sparse", "--max-skipped=1", "profiles").stdout
        return [level and level[1] for level in levels], len(spawns) - len(ran)

    levels, _ = build("//:app")
    assert levels.count("0") >= 8 and "1" in levels
    report = json.loads(Path("bazel-bin/app.report.json").read_text())
    assert (report["merged"], [file["path"] for file in report["skipped"]]) == (30, ["profiles/cut"])

    paths[3].write_bytes(paths[4].read_bytes())
    path, _ = build("//:app")
    assert len(path) == len(set(path)) and {"0", None} <= set(path)

    shutil.copy(paths[5], "profiles/new")
    added, _ = build("//:app")
    assert added.count(None) == 1 and 1 <= added.count("0") <= 2  # a full leaf splits

    ran, served = build("//:app", base="second")
    assert not ran and served >= len(levels)

    build("//:app", "//:weighted", base="second")
    flat = merge("-r", "names", "--text", "more", *paths[:10], f"--weighted-input=2.5,{paths[11]}")
    assert Path("bazel-bin/weighted.txt").read_bytes() == flat.stdout

    build("//:app", "//:fold", "//:scale", "//:coverage", base="second")
    assert data_of(Path("bazel-bin/coverage.dat").read_bytes()) == "SF:src/a.c;DA:1,3"
    build("//:app", "//:gcda2", "//:gcda100", base="second")
    assert arcs_in("bazel-bin/counts2") == arcs_in("bazel-bin/counts100") == {"a.gcda": 4, "sub/a.gcda": 20}
    for mode in ("fold", "scale"):
        flat = merge(f"--discriminators={mode}", *Path().glob("*.afdo"))
        assert Path(f"bazel-bin/{mode}.profdata").read_bytes() == flat.stdout
