"""Where the rules get profuse from."""

TOOL = attr.label(mandatory = True, allow_files = True, cfg = "exec", doc = "The file `profuse`, and its libraries.")

def program(ctx):
    found = [file for file in ctx.files.tool if file.basename == "profuse"]
    if len(found) != 1:
        fail("`tool` must have one file named profuse")
    return found[0]

def _installed_impl(ctx):
    named = ctx.getenv("PROFUSE")
    ctx.getenv("PATH")  # so that Bazel looks again when it changes
    path = ctx.path(named) if named and named.startswith("/") else ctx.which(named or "profuse")
    if not path or not path.exists:
        fail("profuse was not found: put it on PATH, or set PROFUSE to its full path")
    ctx.symlink(path, "profuse")
    ctx.file("BUILD.bazel", 'exports_files(["profuse"])\n')

installed_profuse = repository_rule(
    implementation = _installed_impl,
    doc = "The profuse that the variable PROFUSE names, or else the one on PATH.",
    local = True,
)
