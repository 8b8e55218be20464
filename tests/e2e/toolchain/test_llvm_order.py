"""`order` gives llvm-profdata's order, and the linker takes it."""

from pathlib import Path

import pytest
from differential import SEEDS, ours, record, same, theirs
from tools import PROFUSE, PROGRAMS, compile_with, dump, run, tool
from traces import write_traces


@pytest.mark.parametrize("functions, traces", [(1, 2), (3, 2), (40, 3), (300, 20), (3000, 12)])
def test_the_order_is_upstreams(functions, traces):
    for seed in SEEDS:
        write_traces("in", seed, functions, traces)
        order = same("order in")
        assert "page fault curve" in same(f"order --num-test-traces={traces // 2} in")
    assert {run(PROFUSE, "order", "-j", threads, "in").stdout.decode() for threads in (1, 7)} == {order}


def test_a_real_program_is_linked_in_the_order():
    flags = ["-O0", "-ffunction-sections", PROGRAMS / "large.c"]
    compile_with(22, *flags, "-fprofile-generate", "-ftemporal-profile", "-o", "app")
    ours("merge", "-o", "app.profdata", *(dump("app", f"{n}.profraw", n) for n in (1, 5, 9)))
    same("order 1.profraw")
    names = [line for line in same("order app.profdata").splitlines() if not line.startswith("#")]
    run(PROFUSE, "order", "-o", "app.order", "app.profdata")
    compile_with(22, *flags, f"--ld-path={tool('ld.lld-22')}", "-Wl,--symbol-ordering-file=app.order", "-o", "ordered")
    linked = run(tool("llvm-nm-22"), "-n", "-j", "ordered").stdout.decode().split()
    assert len(names) > 2 and [name for name in linked if name in names] == names


def test_too_few_traces():
    write_traces("in", 0, 5, 2)
    for program in (ours, theirs):
        assert "must be smaller than the total" in program("order", "--num-test-traces=2", "in", status=1).stderr
    Path("none").write_text(record("f", 1, 1))
    same("order none")
    for _ in range(2):
        assert "-ftemporal-profile" in run(PROFUSE, "order", "-o", "out", "none").stderr
