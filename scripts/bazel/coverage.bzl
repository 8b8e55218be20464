"""coverage_report_generator: makes `bazel coverage --combined_report=lcov` merge with profuse."""

load(":tool.bzl", "TOOL", "program")

def _quoted(word):
    return "'%s'" % word.replace("'", "'\\''")

# Bazel runs the generator with no PATH, so the script uses nothing but the shell.
def _generator_impl(ctx):
    path = program(ctx).short_path
    in_runfiles = path[len("../"):] if path.startswith("../") else ctx.workspace_name + "/" + path
    script = ctx.actions.declare_file(ctx.label.name)
    words = ['"$0.runfiles/"' + _quoted(in_runfiles), '"$@"'] + [_quoted(option) for option in ctx.attr.options]
    ctx.actions.write(script, "#!/bin/sh\nexec %s\n" % " ".join(words), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(ctx.files.tool))]

coverage_report_generator = rule(
    implementation = _generator_impl,
    doc = "A target for --coverage_report_generator.",
    executable = True,
    attrs = {
        "options": attr.string_list(doc = "For `profuse merge`, such as --exclude-source=third_party/*."),
        "tool": TOOL,
    },
)
