"""The results as an SVG: how many times faster than each peer, and throughput against threads."""

from collections.abc import Sequence
from pathlib import Path

from .peers import Result

GIB = 1 << 30
MAX_LINES = 5


def draw(results: Sequence[Result], path: Path) -> None:
    import matplotlib  # type: ignore[import]

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "profuse", "font.size": 11})
    from matplotlib import pyplot

    compared = [result for result in reversed(results) if result.speedup]
    figure, (bars, lines) = pyplot.subplots(1, 2, figsize=(11, max(5, len(compared) / 4)), layout="constrained")
    drawn = bars.barh([result.name for result in compared], [result.speedup for result in compared], color="#2b6cb0")
    bars.bar_label(drawn, fmt="%.0fx", padding=3)
    bars.set(title=f"Speed against the peer, on {results[0].threads} threads", xlabel="times as fast", xscale="log")
    bars.set_xlim(left=min([1, *(bar.get_width() / 2 for bar in drawn)]), right=2 * bars.get_xlim()[1])
    bars.xaxis.set_major_formatter("{x:g}")
    bars.xaxis.set_minor_formatter("")

    for result in results[:MAX_LINES]:
        counts = sorted(result.ours)
        rates = [
            [result.expanded_bytes / GIB / runs[count].median for count in counts]
            for runs in (result.ours, result.floor)
        ]
        (line,) = lines.plot(counts, rates[0], marker="o", label=result.name)
        lines.plot(counts, rates[1], linestyle=":", color=line.get_color())
        if result.peer:
            lines.plot(
                result.threads, result.expanded_bytes / GIB / result.peer.median, marker="x", color=line.get_color()
            )
    lines.set(
        title="Throughput (dotted: the floor; x: the peer)",
        xlabel="threads",
        ylabel="GiB/s, decompressed",
        ylim=(0, None),
    )
    lines.set_xticks(sorted(results[0].ours))
    lines.legend(frameon=False)
    for axes in (bars, lines):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
