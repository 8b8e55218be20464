"""A Bazel workspace that needs no network."""

import json
import shutil
from pathlib import Path

from tools import PROFUSE, cached_tool, run

OFFLINE = """\
common --registry=file://{empty}
common --repository_disable_download
common --lockfile_mode=off
common --override_repository=bazel_tools=%workspace%/stubs/bazel_tools
build --host_platform=//:host --platforms=//:host --spawn_strategy=sandboxed --disk_cache={cache}
"""

# All that local_path_override needs of Bazel's own tools, which would otherwise be downloaded.
LOCAL_REPOSITORY = """
def _impl(ctx):
    for entry in ctx.workspace_root.get_child(ctx.attr.path).readdir():
        ctx.symlink(entry, entry.basename)

local_repository = repository_rule(implementation = _impl, attrs = {"path": attr.string()}, local = True)
"""


def set_up_offline(top):
    Path("profuse/bin").mkdir(parents=True)
    shutil.copy(PROFUSE, "profuse/bin")
    Path("stubs/bazel_tools").mkdir(parents=True)
    Path("stubs/bazel_tools/MODULE.bazel").write_text('module(name = "bazel_tools")\n')
    rules = Path("stubs/bazel_tools/tools/build_defs/repo")
    rules.mkdir(parents=True)
    (rules / "BUILD").touch()
    (rules / "local.bzl").write_text(LOCAL_REPOSITORY)
    Path(".bazelignore").write_text("stubs\n")
    (top / "empty").mkdir()
    Path(".bazelrc").write_text(OFFLINE.format(empty=top / "empty", cache=top / "cache"))


def bazel(output_base, *arguments, env=None, **options):
    program = cached_tool("bazel", "bazel")
    environment = {"JAVA_HOME": str(program.parents[1] / "lib/jvm"), **(env or {})}
    return run(program, f"--output_base={output_base}", *arguments, env=environment, **options)


def spawns_in(execution_log):
    return json.loads("[" + execution_log.read_text().replace("}{", "},{") + "]")
