// The payload of a partial merge of tracefiles, encoded by formats/partial/codec.h:
//
//   magic      "\0lcov"
//   sections   to the end, in the order of the output
//
//   section    its path and test name; its five lists of records, with the members that partial.cc lists;
//              each function's start and end, plus 1, or 0 for none; each function's name; each branch's
//              label, which is empty if it is a number; and each fingerprint's text
//
// A tracefile would not do, because it cannot hold two checksums for a line, or a saturated count.
#pragma once

#include "formats/common/writer.h"
#include "stages/lcov/merge.h"

namespace profuse::lcov {

bool looks_like_payload(std::string_view bytes);

Pieces write_payload(Merged merged);

struct StoredSection {
  std::string_view path;
  std::string_view test_name;
  Section records;  // not folded
};

std::vector<StoredSection> read_payload(std::string_view bytes, const Intern& intern);

}  // namespace profuse::lcov
