"""Real `bazel coverage`, in its sandbox, with its own report generator and with ours."""

import shutil
from pathlib import Path

from bazel_tests import COVERAGE, set_up_tests
from benchmark import tracefiles
from offline_bazel import bazel, spawns_in
from tools import PROFUSE, ROOT
from tracefiles import totals_of


def test_one_flag_gives_the_counts_of_bazels_own_report(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scripts/bazel", "rules")
    monkeypatch.chdir("rules/example")
    set_up_tests(tmp_path)

    def report(name, *flags):
        log = tmp_path / "log.json"
        words = ["coverage", *COVERAGE, f"--execution_log_json_file={log}", *flags, "//:all"]
        bazel(tmp_path / "base", *words, env={"PROFUSE": str(PROFUSE)}, status=3)  # one test fails
        spawns = spawns_in(log)
        runners = [spawn["runner"] for spawn in spawns if "_coverage_report.dat" in str(spawn["listedOutputs"])]
        assert len(runners) == 1 and "sandbox" in runners[0]
        return Path(shutil.copy("bazel-out/_coverage/_coverage_report.dat", tmp_path / name))

    theirs = report("theirs")
    ours = report("ours", "--coverage_report_generator=@rules_profuse//:coverage_report_generator")
    assert tracefiles.differences(ours, theirs) == []
    assert totals_of(ours) == totals_of(theirs) and all(hit > 0 for hit, _ in totals_of(ours))
    assert "SF:dispatch.c\nFNF:0\nFNH:0\nLH:0\nLF:0\nend_of_record\n" in ours.read_text()
    filtered = report("filtered", "--coverage_report_generator=//:filtered").read_text()
    assert "SF:branches.c" in filtered and "SF:small.c" in ours.read_text() and "small.c" not in filtered
