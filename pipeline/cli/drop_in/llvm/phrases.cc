#include "pipeline/cli/drop_in/llvm/phrases.h"

#include "pipeline/cli/console.h"
#include "pipeline/cli/hints.h"

namespace profuse::cli {
namespace {

struct Phrase {
  enum class Form : u8 {
    usual,         // FILE: PHRASE: CAUSE (PLACE)
    with_line,     // FILE:LINE: PHRASE: CAUSE
    without_file,  // PHRASE: FILE: CAUSE (PLACE)
  };

  std::string_view id;
  PhrasesFor kind;
  std::string_view part;         // as in Message; empty for any
  std::string_view text;         // {} is the message's subject; empty if the cause already has the phrase
  std::string_view next_line{};  // printed once
  Form form = Form::usual;
};

namespace wording {

using enum PhrasesFor;

#define MALFORMED "malformed instrumentation profile data"
constexpr std::string_view corrupt_header = "invalid instrumentation profile data (file header is corrupt)";
constexpr std::string_view bad_hash = MALFORMED ": function hash is not a valid integer";
constexpr std::string_view no_room = MALFORMED ": not enough space for another header";
constexpr std::string_view raw_version =
    "raw profile version mismatch: Profile uses raw profile format version = {}; expected version = 10";
constexpr std::string_view update =
    "PLEASE update this tool to version in the raw profile, or regenerate raw profile with expected version.";
constexpr std::string_view not_counts = "unrecognized instrumentation profile encoding format";
constexpr std::string_view forgot = "note: Perhaps you forgot to use the --sample or --memory option?";
constexpr std::string_view not_samples = "Unrecognized sample profile encoding format";
constexpr std::string_view unwritable = "Profile encoding format unsupported for writing operations";
constexpr std::string_view same_binary =
    "Make sure that all profile data to be merged is generated from the same binary.";

// The first row that fits is used.
constexpr auto phrases = std::to_array<Phrase>({
    {"truncated-file", counts, "header", corrupt_header},
    {"truncated-file", counts, "next header", no_room},
    {"truncated-file", counts, "", "truncated profile data"},
    {"truncated-file", samples, "", "Truncated profile data"},
    {"damaged-file", counts, "header", corrupt_header},
    {"damaged-file", counts, "binary id", MALFORMED ": not enough data to read binary id data"},
    {"damaged-file", counts, "empty binary id", MALFORMED ": binary id length is 0"},
    {"damaged-file", counts, "zlib stream", "failed to uncompress data (zlib)"},
    {"damaged-file", counts, "", MALFORMED},
    {"damaged-file", samples, "", "Malformed sample profile data"},
    {"joined-profiles", counts, "", MALFORMED},
    {"joined-profiles", samples, "", "Malformed sample profile data"},
    {"inconsistent-records", counts, "", MALFORMED},
    {"mixed-compilers", counts, "", MALFORMED},
    {"interleaved-images", counts, "", MALFORMED},
    {"trailing-bytes", counts, "next header", no_room},
    {"trailing-bytes", counts, "", "invalid instrumentation profile data (bad magic)"},
    {"implausible-counter", counts, "",
     "excessively large counter value suggests corrupted profile data: {}"},

    {"malformed-text", counts, "a function hash", bad_hash},
    {"malformed-text", counts, "the number of counters",
     MALFORMED ": number of counters is not a valid integer"},
    {"malformed-text", counts, "a count", MALFORMED ": count is invalid"},
    {"malformed-text", counts, "a bitmap's size",
     MALFORMED ": number of bitmap bytes is not a valid integer"},
    {"malformed-text", counts, "a bitmap byte", MALFORMED ": bitmap byte is not a valid integer"},
    {"malformed-text", counts, "the number of value kinds", MALFORMED ": number of value kinds is invalid"},
    {"malformed-text", counts, "a value kind", MALFORMED ": value kind is invalid"},
    {"malformed-text", counts, "a target", MALFORMED ": symbol name is empty"},
    {"malformed-text", counts, "", MALFORMED},
    {"malformed-text", samples, "function", "Expected 'mangled_name:NUM:NUM', found {}", "",
     Phrase::Form::with_line},
    {"malformed-text", samples, "metadata", "Cannot parse metadata: {}", "", Phrase::Form::with_line},
    {"malformed-text", samples, "", "Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*', found {}", "",
     Phrase::Form::with_line},

    {"unknown-flag", counts, "", corrupt_header},
    {"unknown-version", counts, "raw", raw_version, update},
    {"obsolete-raw-version", counts, "", raw_version, update},
    {"unreleased-raw-version", counts, "", raw_version, update},
    {"unknown-version", counts, "", "unsupported instrumentation profile format version"},
    {"unknown-version", samples, "", "Unsupported sample profile format version"},
    {"obsolete-sample-version", samples, "", "Unsupported sample profile format version"},

    // llvm-profdata takes any text for a profile of counts, and so finds fault with its second line.
    {"unrecognized-format", counts, "one line", "truncated profile data"},
    {"unrecognized-format", counts, "text", bad_hash},
    {"unrecognized-format", counts, "", not_counts, forgot},
    {"unrecognized-format", samples, "", not_samples},
    {"wrong-family", counts, "", not_counts, forgot},
    {"wrong-family", samples, "", not_samples},
    {"zero-filled", counts, "", not_counts},
    {"zero-filled", samples, "", not_samples},
    {"executable-file", counts, "", not_counts},
    {"executable-file", samples, "", not_samples},
    {"perf-data", counts, "", not_counts},
    {"perf-data", samples, "", not_samples},
    {"nothing-to-show", counts, "", "empty raw profile file"},
    {"nothing-to-show", samples, "", not_samples},
    {"profiled-binary-not-found", counts, "named binary",
     "No matching executable segments found in binary {}"},

    {"incompatible-profiles", counts, "cannot mix front-end and IR instrumentation",
     "Merge IR generated profile with Clang generated profile. (unsupported instrumentation profile format "
     "version)"},
    {"counter-mismatch", counts, "", "", same_binary},
    {"value-site-mismatch", counts, "", "", same_binary},
    {"pseudo-count-mismatch", counts, "", "{}: function basic block count change detected (counter mismatch)",
     same_binary},
    {"bitmap-mismatch", counts, "", ""},
    {"checksum-mismatch", both, "", ""},
    {"counter-overflow", samples, "", "{}: Counter overflow"},
    {"nothing-merged", samples, "no records", not_samples},
    {"repeated-value", counts, "", "invalid profile created", "", Phrase::Form::without_file},
    {"ambiguous-static-function", counts, "",
     "Static function {} has multiple promoted names, cannot adjust profile."},

    {"over-size-limit", both, "", "Too much profile data"},
    {"probes-unwritable", both, "", unwritable},
    {"contexts-unwritable", both, "", unwritable},
    {"not-in-output-format", samples, "symbol list",
     "Profile Symbol list is not empty but the output format is not ExtBinary format"},
    {"option-ignored", both, "--use-md5", "-use-md5 is ignored. Specify -extbinary to enable it"},
    {"option-ignored", both, "--compress-all-sections",
     "-compress-all-section is ignored. Specify -extbinary to enable it"},
    {"option-ignored", both, "--gen-partial-profile",
     "-gen-partial-profile is ignored. Specify -extbinary to enable it"},
    {"option-ignored", both, "--function", "-function argument ignored: showing all functions"},
    {"option-ignored", both, "--show-sec-info-only",
     "-show-sec-info-only is only supported for sample profile in extbinary format and is ignored for other "
     "formats."},

    {"no-inputs", both, "", "no input files specified. See llvm-profdata merge -help"},
    {"invalid-weight", both, "", "input weight must be a positive integer"},
    {"invalid-remapping", both, "", "{}: unexpected line in remapping file"},
    {"cannot-write-output", both, "system call", "{}"},
    {"unknown-command", both, "", "llvm-profdata: Unknown subcommand '{}'.  Try: 'llvm-profdata --help'"},
    {"unknown-option", both, "",
     "llvm-profdata: Unknown command line argument '{}'.  Try: 'llvm-profdata --help'"},
    {"usage", both, "subcommand",
     "llvm-profdata: No subcommand specified! Run llvm-profdata --help for usage."},
    {"usage", both, "shown input",
     "the positional argument '<profdata-file>' is required unless '--debug-info' is provided"},
    {"usage", both, "shown output",
     "llvm-profdata show: Input file name cannot be the same as the output file name!"},
    {"usage", counts, "--gcc", "unknown format is specified"},
    {"usage", samples, "--gcc", unwritable},
    {"usage", both, "supplemented kind", "-supplement-instr-with-sample can only work with -instr."},
    {"usage", both, "supplemented output", "cannot write indexed profdata format to stdout"},
    {"usage", both, "supplemented inputs", "expect one input to be an instr profile"},
    {"usage", both, "supplemented weight", "expect instr profile doesn't have weight"},
});
#undef MALFORMED

}  // namespace wording

using wording::phrases;

const Phrase* find_phrase(const Message& message, PhrasesFor kind) {
  const auto* found = std::ranges::find_if(phrases, [&](const Phrase& phrase) {
    return phrase.id == message.diagnostic.id && (phrase.kind == kind || phrase.kind == PhrasesFor::both) &&
           (phrase.part.empty() || phrase.part == message.part);
  });
  return found != phrases.end() ? found : nullptr;
}

// `file` is empty, or ends in ": ". The place comes last, since patterns expect the phrase right after the
// file.
std::string worded(const Phrase& phrase, const Message& message, std::string_view file) {
  std::string opening = fmt::format(fmt::runtime(phrase.text), message.subject);
  opening += opening.ends_with('.') || opening.ends_with('!') ? " " : ": ";
  std::string detail = message.cause;
  const std::string subject = message.subject + ": ";
  if (opening.starts_with(subject) && detail.starts_with(subject)) detail.erase(0, subject.size());
  if (phrase.form == Phrase::Form::with_line && message.place.unit == Place::Unit::line && !file.empty())
    return fmt::format("{}:{}: {}{}", file.substr(0, file.size() - 2), message.place.number, opening, detail);
  if (message.place.unit != Place::Unit::none) detail += fmt::format(" ({})", spell(message.place));
  if (phrase.form == Phrase::Form::without_file) return fmt::format("{}{}{}", opening, file, detail);
  return fmt::format("{}{}{}", file, opening, detail);
}

// The messages about bad files come in the order of the inputs, with the error that ends the job right after
// them. So the hints wait until the end, and have no label that a script could take for a message's.
void print_groups(std::span<const DiagnosticGroup> groups, const InputNames& inputs, PhrasesFor kind) {
  std::vector<std::tuple<Severity, InputIndex, size_t, size_t>> order;
  for (size_t group = 0; group < groups.size(); ++group) {
    const std::vector<DiagnosticEntry>& examples = groups[group].examples;
    for (size_t i = 0; i < examples.size(); ++i)
      order.emplace_back(groups[group].severity, examples[i].input, group, i);
  }
  std::ranges::sort(order);
  // Sums of samples do not remember their files. But if there is only one, it is the one at fault.
  const auto is_first = [&](const Input& input) { return input.path == inputs.files.front().path; };
  const bool has_one_file = !inputs.files.empty() && std::ranges::all_of(inputs.files, is_first);
  const std::string only_file = has_one_file ? inputs.files.front().path + ": " : "";
  std::set<std::string_view> next_lines = {""};
  for (const auto& [severity, input, group, i] : order) {
    const DiagnosticEntry& entry = groups[group].examples[i];
    const Phrase* phrase = find_phrase(entry.message, kind);
    const bool is_of_function = entry.message.diagnostic.id == "counter-overflow" ||
                                entry.message.diagnostic.id == "checksum-mismatch";
    const std::string files = entry.input == no_input && is_of_function ? only_file : files_of(entry, inputs);
    const bool has_text = phrase != nullptr && !phrase->text.empty();
    say(label_of(severity), has_text ? worded(*phrase, entry.message, files) : files + entry.message.text());
    for (const std::string& line : entry.message.lines) print_status_line(line);
    const bool is_note_due =
        phrase != nullptr && (severity == Severity::error || !phrase->next_line.starts_with("note: "));
    if (is_note_due && next_lines.insert(phrase->next_line).second) print_status_line(phrase->next_line);
    if (i + 1 == groups[group].examples.size()) print_unlisted(groups[group]);
  }
  std::set<std::string> hints = {""};
  for (const DiagnosticGroup& group : groups) {
    if (const auto [hint, is_new] = hints.insert(hint_of(group.examples.front().message.diagnostic)); is_new)
      print_status_line("profuse: " + *hint);
  }
}

}  // namespace

void print_with_phrases(PhrasesFor kind) {
  print_diagnostics_with([kind](std::span<const DiagnosticGroup> groups, const InputNames& inputs) {
    print_groups(groups, inputs, kind);
  });
}

bool has_phrase(const Diagnostic& diagnostic) {
  return std::ranges::find(phrases, diagnostic.id, &Phrase::id) != phrases.end();
}

}  // namespace profuse::cli
