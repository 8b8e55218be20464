"""profile_merge: merges compiler profiles with profuse, in a tree of cacheable actions if there are many."""

load(":coverage.bzl", _coverage_report_generator = "coverage_report_generator")
load(":tool.bzl", "TOOL", "program")
load(":tree.bzl", "group", "key_of")

coverage_report_generator = _coverage_report_generator

# These act on the result alone, so the root of a tree gets them and changing one reruns nothing else.
FINAL_OPTIONS = [
    "allow-changed-sources",
    "as-of",
    "binary",
    "compress-all-sections",
    "convert-sample-profile-layout",
    "current",
    "discriminators",
    "drop-profile-symbol-list",
    "enable-name-compression",
    "exclude-source",
    "extbinary",
    "extbinary-write-vtable-type-prof",
    "fail-under-branches",
    "fail-under-conditions",
    "fail-under-functions",
    "fail-under-lines",
    "forget-test-names",
    "fs-discriminator-pass",
    "function",
    "gcov-version",
    "gen-partial-profile",
    "generate-merged-base-profiles",
    "half-life",
    "include-source",
    "instr-prof-cold-threshold",
    "keep-hottest",
    "keep-vtable-symbols",
    "lcov-version",
    "llvm-version",
    "max-skipped",
    "memprof-full-schema",
    "memprof-version",
    "min-function-count",
    "no-function",
    "output-size-limit",
    "prof-sym-list",
    "profile-summary-cold-count",
    "profile-summary-contextless",
    "profile-summary-cutoff-cold",
    "profile-summary-cutoff-hot",
    "profile-summary-hot-count",
    "sample-frame-depth-for-cold-context",
    "sample-merge-cold-context",
    "sample-trim-cold-context",
    "sparse",
    "split-layout",
    "suppl-min-size-threshold",
    "supplement-instr-with-sample",
    "temporal-profile-max-trace-length",
    "temporal-profile-trace-reservoir-size",
    "text",
    "use-md5",
    "window",
    "wrap-counts",
    "write-prev-version",
    "zero-counter-threshold",
]

# These bound any action.
_LIMITS = ["max-expanded-size", "max-memory", "max-nesting"]

# Bazel takes only a top-level function as a resource_set.
def _cpu1(_os, _inputs):
    return {"cpu": 1}

def _cpu2(_os, _inputs):
    return {"cpu": 2}

def _cpu4(_os, _inputs):
    return {"cpu": 4}

def _cpu16(_os, _inputs):
    return {"cpu": 16}

def _cpu64(_os, _inputs):
    return {"cpu": 64}

_RESOURCES = {1: _cpu1, 2: _cpu2, 4: _cpu4, 16: _cpu16, 64: _cpu64}

def _name_of(option):
    if not option.startswith("-"):
        fail("'%s' is not an option: write --name or --name=value" % option)
    return option.lstrip("-").partition("=")[0]

# The one final option that also acts on each input is --discriminators=scale.
def _options_for_leaves(options):
    scales = "discriminators=scale" in [option.lstrip("-") for option in options]
    left_out = [name for name in FINAL_OPTIONS if not (scales and name == "discriminators")]
    return [option for option in options if _name_of(option) not in left_out]

# In a path, "/./" ends the root of a .gcda file.
def _path_of(ctx, file):
    if ctx.attr.root_depth < 0 or file.is_directory or ".gcda" not in file.basename:
        return file.path
    parts = file.path.split("/")
    above_package = "/".join([part for part in [file.root.path, file.owner.workspace_root, file.owner.package] if part])
    depth = min(ctx.attr.root_depth + (len(above_package.split("/")) if above_package else 0), len(parts) - 1)
    return "/".join((parts[:depth] or ["."]) + ["."] + parts[depth:])

def _output(ctx):
    if ctx.attr.out_dir and ctx.outputs.out:
        fail("`out` and `out_dir` exclude each other")
    if ctx.attr.out_dir:
        return ctx.actions.declare_directory(ctx.attr.out_dir)
    return ctx.outputs.out or ctx.actions.declare_file(ctx.label.name + ".profdata")

def _merge(ctx, items, options, outputs, other_inputs = []):
    listing = ctx.actions.args()
    listing.add_all(["%s,%s" % (item.weight, _path_of(ctx, item.file)) for item in items])
    listing.use_param_file("--input-files=%s", use_always = True)
    listing.set_param_file_format("multiline")
    ctx.actions.run(
        executable = program(ctx),
        tools = ctx.files.tool,
        arguments = ["merge", "--num-threads=%d" % ctx.attr.threads, "--output=" + outputs[0].path] + options + [listing],
        inputs = [item.file for item in items] + other_inputs,
        outputs = outputs,
        mnemonic = "ProfileMerge",
        progress_message = "Merging profiles into %{output}",
        execution_requirements = {"cpu:%d" % ctx.attr.threads: ""},
        resource_set = _RESOURCES[ctx.attr.threads],
    )

def _inputs(ctx):
    weighted = [(file, "1") for file in ctx.files.srcs]
    for target, weight in ctx.attr.weighted_srcs.items():
        if not weight.replace(".", "", 1).isdigit() or not weight.strip("0."):
            fail("the weight of %s must be a whole number from 1 or a decimal fraction, not '%s'" % (target.label, weight))
        weighted += [(file, weight) for file in target.files.to_list()]
    return [struct(file = file, weight = weight, key = key_of(file.short_path)) for file, weight in sorted(weighted, key = _order)]

def _order(weighted):
    return weighted[0].path, weighted[1]

def _partial(ctx, level, node, options, other_inputs = []):
    file = ctx.actions.declare_file("%s.partials/%d-%s" % (ctx.label.name, level, node.name))
    _merge(ctx, node.items, ["--partial"] + options, [file], other_inputs)
    return struct(file = file, weight = "1", key = node.key)

def _profile_merge_impl(ctx):
    if ctx.attr.fan_in < 2:
        fail("`fan_in` must be at least 2")
    out = _output(ctx)
    report = ctx.outputs.report or ctx.actions.declare_file(ctx.label.name + ".report.json")
    options = [ctx.expand_location(option, ctx.attr.data) for option in ctx.attr.options]
    options += ["--profiled-binary=" + file.path for file in ctx.files.profiled_binaries]
    options += ["--gcda"] if ctx.attr.out_dir else []
    other_inputs = ctx.files.data + ctx.files.profiled_binaries
    items = _inputs(ctx)

    if len(items) > ctx.attr.fan_in:
        names = [_name_of(option) for option in options]
        for_leaves = _options_for_leaves(options)
        if "max-skipped" in names and "failure-mode" not in names:
            for_leaves.append("--failure-mode=all")
        items = [_partial(ctx, 0, node, for_leaves, other_inputs) for node in group(items, ctx.attr.fan_in)]

        limits = [option for option in options if _name_of(option) in _LIMITS]
        for level in range(1, len(items)):
            if len(items) <= ctx.attr.fan_in:
                break
            nodes = group(items, ctx.attr.fan_in)
            items = [_partial(ctx, level, node, limits) if len(node.items) > 1 else node.items[0] for node in nodes]

        # A damaged partial merge stands for many files, so the root does not skip it as one.
        options = [option for option in options if _name_of(option) in FINAL_OPTIONS + _LIMITS]
        options.append("--failure-mode=" + ("warn" if "--failure-mode=warn" in for_leaves else "any"))

        # Only the root can tell which .gcda files conflict, and a limit lets it skip those.
        if ctx.attr.out_dir and "--failure-mode=all" in for_leaves and "max-skipped" not in names:
            options.append("--max-skipped=100%")
        other_inputs = ctx.files.data

    _merge(ctx, items, options + ["--report=" + report.path], [out, report], other_inputs)
    return [DefaultInfo(files = depset([out])), OutputGroupInfo(report = depset([report]))]

profile_merge = rule(
    implementation = _profile_merge_impl,
    doc = "Merges profiles of one family. The result is the same for any `fan_in`.",
    attrs = {
        "srcs": attr.label_list(allow_files = True, doc = "Profiles, archives, and tree artifacts of them."),
        "weighted_srcs": attr.label_keyed_string_dict(allow_files = True, doc = "More of them, each with its weight."),
        "options": attr.string_list(doc = "For `profuse merge`, as --name or --name=value. $(location) is expanded."),
        "data": attr.label_list(allow_files = True, doc = "Files that the options name."),
        "profiled_binaries": attr.label_list(allow_files = True, doc = "For heap dumps and correlation."),
        "out": attr.output(doc = "Default: NAME.profdata."),
        "out_dir": attr.string(doc = "For .gcda files, in the place of `out`: the name of the directory to make."),
        "root_depth": attr.int(default = -1, doc = "How many directories of a .gcda file's path in its package are its root. Default: all."),
        "report": attr.output(doc = "The JSON report, also in the output group `report`. Default: NAME.report.json."),
        "fan_in": attr.int(default = 256, doc = "The most inputs that one action takes."),
        "threads": attr.int(default = 4, values = _RESOURCES.keys(), doc = "For each action, and declared as its CPU use."),
        "tool": TOOL,
    },
)
