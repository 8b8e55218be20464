#include "stages/sample/decode.h"

#include "formats/sample/binary.h"
#include "formats/sample/gcov.h"
#include "formats/sample/text.h"

namespace profuse::sample {

bool looks_like_profile(std::string_view bytes) {
  return gcov::looks_like(bytes) || binary::looks_like(bytes) || text::looks_like(bytes);
}

void decode(std::string_view bytes, const Limits& limits, Records& records, FileFacts& facts) {
  if (binary::looks_like(bytes)) {
    binary::read(bytes, limits, records);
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
