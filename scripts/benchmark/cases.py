"""What is measured: for each corpus, the peer, how the outputs must agree, and the goal."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import afdo, bolt_text, corpora, gcda, instr_text, memprof, tracefiles
from .measure import Command

TRUST = "--trust-build-id"
ANY = float("inf")


@dataclass(frozen=True)
class Case:
    peer: Callable[[list[Path], Path, int], Command]  # from the inputs, the output and the threads
    differences: Callable[[Path, Path], list[str]]  # between our output and the peer's
    # Either of these two meets the goal.
    min_speedup: float | None = None  # over the peer
    max_over_floor: float | None = None
    max_memory_share: float = 1  # as a share of the peer's
    corpus: str | None = None  # if it has not the name of the case
    peer_inputs: Callable[[], list[Path]] | None = None  # the same profiles, where the peer cannot read this corpus
    own_options: tuple[str, ...] = ()
    options: Callable[[], list[str]] = list  # for both tools
    has_goal_at_ten_times: bool = False  # of the files, which is then measured even without --scaling
    is_tree: bool = False  # each input is a directory, and so is the output


def _llvm_profdata(inputs: list[Path], output: Path, threads: int) -> Command:
    return [instr_text.PROFDATA, "merge", "-j", str(threads), "-o", output, *inputs]


def _same_text(ours: Path, theirs: Path) -> list[str]:
    return [] if instr_text.text_of(ours) == instr_text.text_of(theirs) else ["the text forms differ"]


def _same_counts(ours: Path, theirs: Path) -> list[str]:
    return instr_text.text_differences(instr_text.text_of(ours), instr_text.text_of(theirs))


def _merge_fdata(inputs: list[Path], output: Path, _threads: int) -> Command:
    return ["merge-fdata-22", "-o", output, *inputs]


def _same_lines(ours: Path, theirs: Path) -> list[str]:
    return [] if ours.read_bytes().splitlines() == bolt_text.sorted_lines(theirs) else ["the sorted lines differ"]


def _bolt_accepts(differences: Callable[[Path, Path], list[str]]) -> Callable[[Path, Path], list[str]]:
    """Also has llvm-bolt optimise the corpus's program with our output."""

    def check(ours: Path, theirs: Path) -> list[str]:
        command: Command = ["llvm-bolt-22", corpora.program_of("fdata"), "-data", ours, "-reorder-blocks=ext-tsp"]
        log = subprocess.run([*command, "-o", f"{ours}.optimised"], capture_output=True, text=True, check=True)
        objections = re.findall(".*(?:invalid profile data|possibly stale).*", log.stdout + log.stderr)
        return differences(ours, theirs) + objections

    return check


def _profile_merger(inputs: list[Path], output: Path, _threads: int) -> Command:
    return ["profile_merger", "--gcov_version=1", f"--output_file={output}", *inputs]


def _heap_options() -> list[str]:
    return [f"--profiled-binary={corpora.program_of('memprof')}"]


def _same_heap(ours: Path, timed: Path) -> list[str]:
    """llvm-profdata keeps one dump for each thread, so the oracle is a run with as many threads as dumps."""
    dumps = corpora.files("memprof")
    subprocess.run([*_llvm_profdata(dumps, timed, len(dumps)), *_heap_options()], check=True)
    return memprof.differences(memprof.read(ours), memprof.read(timed))


def _llvm_samples(inputs: list[Path], output: Path, threads: int) -> Command:
    return [*_llvm_profdata(inputs, output, threads), "--sample"]


def _same_samples(ours: Path, theirs: Path) -> list[str]:
    is_same = instr_text.text_of("--sample", ours) == instr_text.text_of("--sample", theirs)
    return [] if is_same else ["the text forms differ"]


def _coverage(count: int | None = None) -> Callable[[], list[Path]]:
    return lambda: corpora.files("coverage")[:count]


def _tracefile_cases(corpus: str) -> dict[str, Case]:
    same = tracefiles.differences
    return {
        corpus: Case(tracefiles.lcov, same, 100, max_memory_share=ANY, has_goal_at_ten_times=True),
        f"{corpus}-bazel": Case(tracefiles.bazel, same, 50, max_memory_share=ANY, corpus=corpus),
        f"{corpus}-grcov": Case(tracefiles.grcov, tracefiles.grcov_differences, 8, corpus=corpus),
    }


CASES = {
    "coverage": Case(_llvm_profdata, _same_text, 200, 1.4),
    "coverage-trusted": Case(_llvm_profdata, _same_text, 400, 0.7, corpus="coverage", own_options=(TRUST,)),
    "coverage-zstd": Case(_llvm_profdata, _same_text, None, 1.3, peer_inputs=_coverage()),
    "coverage-gzip": Case(_llvm_profdata, _same_text, None, 1.3, peer_inputs=_coverage(corpora.PACKED_FILES)),
    "coverage-zip": Case(_llvm_profdata, _same_text, None, 1.3, peer_inputs=_coverage(corpora.PACKED_FILES)),
    "pgo": Case(_llvm_profdata, _same_counts, 120, 1.5),
    "fdata": Case(_merge_fdata, _bolt_accepts(_same_lines), 12, 2),
    "indexed": Case(_llvm_profdata, _same_text, 8, 2),
    "one-raw": Case(_llvm_profdata, _same_text, 4),
    "distinct": Case(_llvm_profdata, _same_text, 8),
    "many-binaries": Case(_llvm_profdata, _same_text, 50, 5),
    "large-files": Case(_llvm_profdata, _same_text, 50, 5),
    "giant": Case(_llvm_profdata, _same_counts, 25, 8),
    "suite": Case(_llvm_profdata, _same_counts, 15),
    "memprof": Case(_llvm_profdata, _same_heap, 60, options=_heap_options),
    "yaml": Case(_merge_fdata, _bolt_accepts(bolt_text.yaml_differences), 60),
    "autofdo": Case(_profile_merger, afdo.differences, 40),
    "sample-text": Case(_llvm_samples, _same_samples, 40, max_memory_share=0.1),
    "sample-extbinary": Case(_llvm_samples, _same_samples, 40, max_memory_share=0.1),
    **_tracefile_cases("lcov-names"),
    **_tracefile_cases("lcov-lines"),
    "gcda-c": Case(gcda.chain, gcda.differences, 15, max_memory_share=ANY, is_tree=True),
    "gcda-cxx": Case(gcda.chain, gcda.differences, 100, max_memory_share=ANY, is_tree=True),
}


def inputs_of(name: str) -> list[Path]:
    return corpora.files(CASES[name].corpus or name)


def case_for_format(name: str) -> Case:
    """For a corpus of the user's own, which has no goals. The peer is left out where it cannot read the files."""
    known = {
        "BOLT fdata": (_merge_fdata, _same_lines),
        "BOLT YAML": (_merge_fdata, bolt_text.yaml_differences),
        "GCC AutoFDO": (_profile_merger, afdo.differences),
        "LLVM sample": (_llvm_samples, _same_samples),
        "lcov": (tracefiles.lcov, tracefiles.differences),
    }
    peer, differences = next((known[each] for each in known if name.startswith(each)), (_llvm_profdata, _same_counts))
    return Case(peer, differences, max_memory_share=ANY)
