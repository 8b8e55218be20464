#include "pipeline/cli/console.h"

#include <algorithm>
#include <cerrno>

#include "formats/common/text.h"
#include "pipeline/cli/hints.h"

namespace profuse::cli {
namespace {

// A closed standard error is no reason to fail a merge.
void print_line(const std::string& line) { write_all(STDERR_FILENO, line + '\n'); }

void print_each_group(std::span<const DiagnosticGroup> groups, const InputNames& inputs) {
  for (const DiagnosticGroup& group : groups) {
    for (const DiagnosticEntry& entry : group.examples) {
      say(label_of(group.severity), files_of(entry, inputs) + entry.message.text());
      for (const std::string& line : entry.message.lines) print_status_line(line);
    }
    print_unlisted(group);
    if (const std::string hint = hint_of(group.examples.front().message.diagnostic); !hint.empty())
      say("hint", hint);
  }
}

DiagnosticPrinter& printer() {
  static DiagnosticPrinter chosen = print_each_group;
  return chosen;
}

void print_alone(Severity severity, const Message& message) {
  const DiagnosticGroup group{severity, 1, {{no_input, message}}};
  printer()({&group, 1}, {});
}

}  // namespace

void print_diagnostics_with(DiagnosticPrinter print) { printer() = std::move(print); }

void say(std::string_view label, std::string_view text) {
  print_line(fmt::format("profuse: {}: {}", label, escape_controls(text)));
}

std::string_view label_of(Severity severity) {
  switch (severity) {
    case Severity::detail:
    case Severity::note: return "note";
    case Severity::warning: return "warning";
    case Severity::error: break;
  }
  return "error";
}

std::string files_of(const DiagnosticEntry& entry, const InputNames& inputs) {
  if (entry.input == no_input) return "";
  if (entry.other_input == no_input || entry.other_input == entry.input)
    return fmt::format("{}: ", inputs[entry.input]);
  return fmt::format("{} and {}: ", inputs[entry.input], inputs[entry.other_input]);
}

void print_unlisted(const DiagnosticGroup& group) {
  if (group.count > group.examples.size())
    say(label_of(group.severity), fmt::format("and {} more like this", group.count - group.examples.size()));
}

std::string escape_controls(std::string_view text, std::string_view spared) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<u8>(c);
    escaped += (byte < 0x20 || byte == 0x7f) && spared.find(c) == std::string_view::npos
                   ? fmt::format("\\x{:02x}", byte)
                   : std::string(1, c);
  }
  return escaped;
}

void print_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text))
    throw Error(diag::cannot_write_output, "standard output: {}", describe_errno(errno));
}

void print_error(const Message& message) { print_alone(Severity::error, message); }

void print_warning(const Message& message) { print_alone(Severity::warning, message); }

void print_status_line(std::string_view text) { print_line(escape_controls(text)); }

void print_diagnostics(const Report& report, bool with_details) {
  std::vector<DiagnosticGroup> groups = report.diagnostics;
  if (!with_details)
    std::erase_if(groups, [](const DiagnosticGroup& group) { return group.severity == Severity::detail; });
  printer()(groups, report.inputs);
}

void print_summary(const Report& report, bool empty_files_are_silent) {
  const partial::Manifest& manifest = report.statistics.manifest;
  const u64 empty = manifest.count(SkipKind::empty);
  if (!report.succeeded || manifest.skipped.size() == (empty_files_are_silent ? empty : 0)) return;
  std::string line = fmt::format("profuse: merged {} of {}; skipped {} bad and {} empty", manifest.merged,
                                 plural(manifest.merged + manifest.skipped.size(), "file"),
                                 manifest.count(SkipKind::bad), empty);
  if (const u64 count = manifest.count(SkipKind::vanished)) line += fmt::format("; {} vanished", count);
  if (const u64 count = manifest.count(SkipKind::special)) line += fmt::format("; {} not regular", count);
  print_line(line);
}

void print_statistics(const Report& report) {
  const auto row = [](std::string_view name, const std::string& value) {
    print_line(fmt::format("{:<14}{}", name, value));
  };
  const Statistics& statistics = report.statistics;
  row("files", fmt::format("{} merged of {}", statistics.manifest.merged,
                           statistics.manifest.merged + statistics.manifest.skipped.size()));
  for (const auto& [format, files] : statistics.manifest.formats)
    row("", fmt::format("{} in {}", files, format));
  row("bytes", fmt::format("{} read, {} decompressed", in_units(statistics.stored_bytes),
                           in_units(statistics.expanded_bytes)));
  if (report.succeeded)
    row("output", fmt::format("{} in {}", in_units(report.output_bytes), report.output.format));
  row("threads", fmt::format("{}, with the {} kernel", report.threads, report.kernel));
  row("throughput",
      in_units(static_cast<u64>(static_cast<double>(statistics.expanded_bytes) / seconds(report.elapsed))) +
          "/s");
  row("peak memory", in_units(report.peak_memory));
  row("wall time", fmt::format("{:.3f} s", seconds(report.elapsed)));
  for (size_t stage = 0; stage < stage_names.size(); ++stage) {
    const bool is_per_file =
        static_cast<Stage>(stage) >= Stage::read && static_cast<Stage>(stage) <= Stage::accumulate;
    row(fmt::format("  {}", stage_names.at(stage)),
        fmt::format("{:.3f} s{}", seconds(statistics.times.at(stage)),
                    is_per_file ? ", summed over threads" : ""));
  }
}

}  // namespace profuse::cli
