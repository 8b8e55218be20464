// Seeded sample profiles: runs of one imaginary program.
#pragma once

#include <deque>
#include <string>

#include "formats/sample/binary.h"
#include "tests/support/random.h"

namespace profuse::testing {

struct ProgramShape {
  size_t functions = 30;
  std::vector<std::string> names{};  // invented where there are too few
  bool has_files = false;            // and timestamps; some names are then in two files
  bool has_copies = false;           // discriminators with a multiplicity or a copy id
  u32 traits = 0;
  bool has_vtables = false;
};

// Its functions have 12 positions on average, a sixth of them calls, and inline three deep.
class SampledProgram {
 public:
  explicit SampledProgram(ProgramShape shape);

  // Two thirds of the functions, each with most of its locations. The symbols are the program's.
  [[nodiscard]] sample::Profile run(Random& random) const;
  [[nodiscard]] std::string file(Random& random, sample::Encoding encoding) const;

 private:
  sample::Body invent_body(Random& random, const sample::Symbol& symbol, size_t depth) const;

  ProgramShape shape_;
  std::deque<sample::Symbol> symbols_;
  std::vector<sample::Body> bodies_;
};

std::string encode(sample::Profile profile, sample::Encoding encoding, sample::binary::Layout layout = {});

}  // namespace profuse::testing
