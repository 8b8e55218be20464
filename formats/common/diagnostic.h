// The kinds of message that profuse prints. Each is defined beside the code that raises it, except for the
// widely shared ones here. docs/diagnostics.md lists them all, and a test keeps that list complete.
#pragma once

#include <string_view>

#include "formats/common/integers.h"

namespace profuse {

// The section of the report that a message also goes into.
enum class Topic : u8 { other, conflict, saturation, loss };

// Messages with one id are shown as a group, under one hint. Scripts match on the id, so it never changes.
//
// A hint's clauses are separated by "; ". A clause is left out if it names an option that the running command
// does not have, so each must make sense without the others. Another program's options go in backquotes.
struct Diagnostic {
  friend constexpr bool operator==(const Diagnostic& a, const Diagnostic& b) { return a.id == b.id; }

  std::string_view id;
  std::string_view hint{};
  Topic topic = Topic::other;
};

}  // namespace profuse

namespace profuse::diag {
inline constexpr Diagnostic truncated_file{
    "truncated-file",
    "whatever wrote it was probably killed or ran out of disk; make the file again or leave it out"};
inline constexpr Diagnostic damaged_file{"damaged-file",
                                         "the file is damaged; make it again or leave it out"};
inline constexpr Diagnostic malformed_text{"malformed-text",
                                           "correct that line, make the file again, or leave it out"};
inline constexpr Diagnostic joined_profiles{
    "joined-profiles", "profiles of this format cannot be joined with cat; give each as an input of its own"};
inline constexpr Diagnostic unknown_version{"unknown-version",
                                            "if a newer compiler or tool wrote it, update profuse"};
inline constexpr Diagnostic unknown_flag{"unknown-flag",
                                         "if a newer compiler or tool wrote it, update profuse"};
inline constexpr Diagnostic format_limit{"format-limit"};
inline constexpr Diagnostic unreadable_file{"unreadable-file"};
inline constexpr Diagnostic cannot_write_output{"cannot-write-output"};
inline constexpr Diagnostic invalid_value{"invalid-value"};
inline constexpr Diagnostic option_ignored{"option-ignored"};
inline constexpr Diagnostic filter_keeps_nothing{"filter-keeps-nothing"};
inline constexpr Diagnostic system_error{"system-error"};
inline constexpr Diagnostic internal_error{"internal-error"};
inline constexpr Diagnostic functions_filtered{"functions-filtered", "", Topic::loss};
inline constexpr Diagnostic not_in_output_format{"not-in-output-format", "", Topic::loss};
inline constexpr Diagnostic counter_overflow{
    "counter-overflow", "use smaller weights. Counter overflow can also end a long rolling merge",
    Topic::saturation};
inline constexpr Diagnostic out_of_memory{"out-of-memory", "set --max-memory; fewer threads also need less"};
}  // namespace profuse::diag
