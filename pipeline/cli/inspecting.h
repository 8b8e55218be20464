// What the commands that describe or compare profiles share.
#pragma once

#include <optional>

#include "formats/common/lazy_pieces.h"
#include "pipeline/cli/commands.h"
#include "pipeline/options.h"
#include "stages/inspect/demangle.h"
#include "stages/inspect/inspection.h"

namespace profuse::diag {
inline constexpr Diagnostic incomparable_profiles{"incomparable-profiles"};
}  // namespace profuse::diag

namespace profuse::cli {

struct Inspected {
  std::string path;
  std::string format;
  std::string readers;
  Inspection contents;  // after rank_functions
};

struct InspectRequest {
  [[nodiscard]] std::string spell(std::string_view name) const {
    return options.inspect.demangles ? demangled(name) : std::string(name);
  }
  [[nodiscard]] size_t rows(size_t available) const;
  // All of them, unless --topn was given.
  [[nodiscard]] size_t rows_if_limited(size_t available) const {
    return options.inspect.hottest > 0 ? rows(available) : available;
  }

  MergeOptions options;
  std::string output{standard_stream};
  bool as_json = false;
};

// A line of a summary, with the values in one column.
std::string labelled(std::string_view label, std::string_view value);

// Declares the options that say what to read, and how.
void declare_reading_options(OptionParser& table, MergeOptions& options, Command command);
// Declares those, and the options that `show` and `diff` have for their output.
void declare_inspection_options(OptionParser& table, InspectRequest& request, Command command);

// Makes an option for another family give a warning. Under a drop-in's name it passes in silence.
void warn_of_foreign_options(const OptionParser& table, MergeOptions& options);

// Throws an Error if the output would destroy anything that the command reads, or any profile but a text one
// of `text_family`.
void guard_output(const InspectRequest& request, std::span<const Input> inputs, const Arguments& other_reads,
                  std::string_view text_family = {});

// Calls make() on the request's threads, and writes its pieces to the output as they are made.
void print_pieces(const InspectRequest& request, const std::function<LazyPieces()>& make);

// Splits "ARCHIVE:MEMBER" at the colon before which a file exists. Returns nothing if the whole text names a
// file, or if no part of it does.
std::optional<std::pair<std::string, std::string>> split_member(const std::string& path);

// Reads a file, or a member of an archive, through the graph. If that fails, it prints the reasons and
// returns nothing.
std::optional<Inspected> inspect(const std::string& path, MergeOptions options);

}  // namespace profuse::cli
