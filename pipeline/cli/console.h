// What the user reads on standard error and standard output.
#pragma once

#include "pipeline/report.h"

namespace profuse::cli {

// Writes help or a listing to standard output. Throws an Error if that fails.
void print_output(std::string_view text);

void print_error(const Message& message);
void print_warning(const Message& message);

// Prints the diagnostics, grouped by id. Those of Severity::detail are printed only if `with_details` is set.
void print_diagnostics(const Report& report, bool with_details);

// Makes the three functions above print in another way, for the rest of the process.
using DiagnosticPrinter = std::function<void(std::span<const DiagnosticGroup>, const InputNames&)>;
void print_diagnostics_with(DiagnosticPrinter print);

// The parts of which a printer makes its lines.
void say(std::string_view label, std::string_view text);
std::string_view label_of(Severity severity);
// Returns "FILE: " or "FILE and FILE: ", or an empty string if the entry is about no input.
std::string files_of(const DiagnosticEntry& entry, const InputNames& inputs);
// Says how many of the group's messages are not among its examples, if any.
void print_unlisted(const DiagnosticGroup& group);

// Prints a line with no prefix, for a drop-in whose callers may look for the original tool's output.
void print_status_line(std::string_view text);

// Prints a one-line summary if any file was skipped.
void print_summary(const Report& report, bool empty_files_are_silent);

inline double seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

// Escapes control characters other than those in `spared`. File and function names are untrusted, and must
// not be able to control a terminal or forge a line.
std::string escape_controls(std::string_view text, std::string_view spared = "");

void print_statistics(const Report& report);

}  // namespace profuse::cli
