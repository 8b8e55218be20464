#include "stages/sample/decode.h"

#include "formats/sample/binary.h"
#include "formats/sample/gcov.h"
#include "formats/sample/text.h"
#include "stages/sample/partial.h"

namespace profuse::sample {

Claim claim(std::string_view bytes) {
  if (looks_like_payload(bytes) || binary::looks_like(bytes))
    return {.evidence = Evidence::magic, .growth = Claim::dense_growth};
  // A function with no indented line has the form of a time of day, such as 12:30:45.
  if (text::looks_like(bytes))
    return {.evidence = Evidence::line, .is_doubtful = bytes.find("\n ") == std::string_view::npos};
  if (!gcov::looks_like(bytes)) return {};
  // GCC's magic number is four letters, with which a function's name in a text profile could start.
  return {bytes.find('\0') < bytes.find('\n') ? Evidence::magic : Evidence::prefix};
}

void decode(std::string_view bytes, const Limits& limits, Records& records, FileFacts& facts,
            binary::Outline* outline) {
  if (binary::looks_like(bytes)) {
    binary::read(bytes, limits, records, outline);
  } else if (gcov::looks_like(bytes) && !text::looks_like(bytes)) {
    gcov::read(bytes, limits, records);
  } else {
    text::read(bytes, limits, records);
    check_last_line(bytes, facts);
  }
  facts.format = name_of(records.encoding);
  facts.readers = readers_of(records.encoding);
  facts.has_records = !records.records.empty();
  std::ranges::move(records.warnings, std::back_inserter(facts.warnings));
  add_traits(records.traits, facts);
}

// The wording is llvm-profdata's, because scripts look for it.
void add_traits(u32 traits, FileFacts& facts) {
  facts.traits.push_back({"cannot merge CS profile with non-CS profile",
                          (traits & trait::contexts) != 0 ? "has contexts" : "has none"});
  facts.traits.push_back({"cannot merge probe-based profile with non-probe-based profile",
                          (traits & trait::probes) != 0 ? "counts probes" : "counts lines"});
}

}  // namespace profuse::sample
