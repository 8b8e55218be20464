"""What is measured: for each corpus, the peer, how the outputs must agree, and the goal."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import afdo, bolt_text, corpora, instr_text, memprof
from .measure import Command


@dataclass(frozen=True)
class Case:
    peer: Callable[[list[Path], Path, int], Command]  # from the inputs, the output and the threads
    differences: Callable[[Path, Path], list[str]]  # between our output and the peer's
    least_speedup: float | None = None  # over the peer
    most_over_floor: float | None = None
    peer_corpus: str | None = None  # the same profiles, where the peer cannot read this corpus
    options: Callable[[], list[str]] = list  # for both tools


def _llvm_profdata(inputs: list[Path], output: Path, threads: int) -> Command:
    return [instr_text.PROFDATA, "merge", "-j", str(threads), "-o", output, *inputs]


def _same_text(ours: Path, theirs: Path) -> list[str]:
    return [] if instr_text.text_of(ours) == instr_text.text_of(theirs) else ["the text forms differ"]


def _same_counts(ours: Path, theirs: Path) -> list[str]:
    return instr_text.differences(*(instr_text.parse(instr_text.text_of(path)) for path in (ours, theirs)))


def _merge_fdata(inputs: list[Path], output: Path, _threads: int) -> Command:
    return ["merge-fdata-22", "-o", output, *inputs]


def _bolt_objections(profile: Path) -> list[str]:
    command: Command = ["llvm-bolt-22", corpora.program_of("fdata"), "-data", profile, "-reorder-blocks=ext-tsp"]
    log = subprocess.run([*command, "-o", f"{profile}.optimised"], capture_output=True, text=True, check=True)
    return re.findall(".*(?:invalid profile data|possibly stale).*", log.stdout + log.stderr)


def _same_lines(ours: Path, theirs: Path) -> list[str]:
    is_same = ours.read_bytes().splitlines() == bolt_text.sorted_lines(theirs)
    return _bolt_objections(ours) if is_same else ["the sorted lines differ"]


def _same_yaml(ours: Path, theirs: Path) -> list[str]:
    return bolt_text.yaml_differences(ours, theirs) + _bolt_objections(ours)


def _profile_merger(inputs: list[Path], output: Path, _threads: int) -> Command:
    return ["profile_merger", "--gcov_version=1", f"--output_file={output}", *inputs]


def _heap_options() -> list[str]:
    return [f"--profiled-binary={corpora.program_of('memprof')}"]


def _same_heap(ours: Path, timed: Path) -> list[str]:
    """llvm-profdata keeps one dump for each thread, so the oracle is a run with as many threads as dumps."""
    dumps = corpora.files("memprof")
    subprocess.run([*_llvm_profdata(dumps, timed, len(dumps)), *_heap_options()], check=True)
    return memprof.differences(memprof.read(ours), memprof.read(timed))


CASES = {
    "coverage": Case(_llvm_profdata, _same_text, least_speedup=60),
    "pgo": Case(_llvm_profdata, _same_counts, least_speedup=30),
    "coverage-zstd": Case(_llvm_profdata, _same_text, most_over_floor=1.8, peer_corpus="coverage"),
    "fdata": Case(_merge_fdata, _same_lines, least_speedup=3),
    "yaml": Case(_merge_fdata, _same_yaml, least_speedup=5),
    "memprof": Case(_llvm_profdata, _same_heap, least_speedup=10, options=_heap_options),
    "autofdo": Case(_profile_merger, afdo.differences, least_speedup=5),
}
