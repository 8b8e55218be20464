// What the user reads on standard error and standard output.
#pragma once

#include "pipeline/report.h"

namespace profuse::cli {

// Help and listings go to standard output. Throws an Error if they cannot.
void print_output(std::string_view text);

void print_error(const Message& message);

// Each kind as one group. Details too, if asked for.
void print_diagnostics(const Report& report, bool with_details);

// A line that another tool prints, and that its callers may look for.
void print_status_line(std::string_view text);

// One line, if any file was skipped.
void print_summary(const Report& report, bool passes_over_empty_files);

inline double seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

// File and function names come from outside, and must not be able to drive a terminal or forge a line.
std::string escape_controls(std::string_view text, std::string_view spared = "");

void print_statistics(const Report& report);

}  // namespace profuse::cli
