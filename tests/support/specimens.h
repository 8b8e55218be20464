// A small file in every format that profuse reads, and a way to take any bytes through the stages in memory.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "pipeline/options.h"

namespace profuse::testing {

struct Specimen {
  // Options with which it can be merged.
  [[nodiscard]] MergeOptions options() const;

  std::string decoder;  // the name of its fuzzer
  std::string name;
  std::string bytes;
  bool is_text = false;
  std::set<size_t> whole_at{};  // the lengths, besides its own, at which a binary file is a whole one
  bool is_gcda = false;
};

std::vector<Specimen> specimens();

// Options with which the heap dumps among them find their binary.
MergeOptions with_heap_program();

// Does all that `merge`, `merge --partial` and `show` would do with a file of these bytes. Returns false if
// it is refused.
bool take_through_stages(std::string_view bytes, bool is_partial = false);

}  // namespace profuse::testing
