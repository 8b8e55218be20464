#include "formats/lcov/tag.h"

#include <array>

namespace profuse::diag {
constexpr Diagnostic unknown_record{
    "unknown-record", "correct that line, or leave the file out; if a newer tool wrote it, update profuse"};
}  // namespace profuse::diag

namespace profuse::lcov {

TaggedLine read_tag(std::string_view line) {
  using enum Tag;
  // The most frequent come first. llvm-cov 12 wrote BFH for BRH.
  static constexpr auto tags = std::to_array<std::pair<std::string_view, Tag>>(
      {{"DA:", da},       {"BRDA:", brda},   {"FN:", fn},       {"FNDA:", fnda},   {"FNL:", fnl},
       {"FNA:", fna},     {"MCDC:", mcdc},   {"BA:", ba},       {"SF:", sf},       {"TN:", tn},
       {"LF:", summary},  {"LH:", summary},  {"FNF:", summary}, {"FNH:", summary}, {"BRF:", summary},
       {"BRH:", summary}, {"MCF:", summary}, {"MCH:", summary}, {"BFH:", summary}, {"VER:", ver},
       {"KF:", sf}});
  line = trim(line);
  for (const auto& [start, tag] : tags) {
    if (line.starts_with(start)) return {tag, line.substr(start.size())};
  }
  if (line.empty() || line.front() == '#') return {nothing};
  return {line == end_of_record ? end : unknown};
}

Error unknown_record(std::string_view line) {
  line = trim(line);
  if (line.find('\0') != std::string_view::npos) return malformed({}, "the text holds a NUL byte");
  if (line.starts_with(end_of_record))
    return malformed({}, "a newline is missing after end_of_record, in '{}'", excerpt(line));
  return {diag::unknown_record, "'{}' is no record of a tracefile", excerpt(line)};
}

}  // namespace profuse::lcov
