// doctest, and the few checks that many tests share.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/instr/profile.h"
#include "tests/support/files.h"

namespace profuse::testing {

using Counts = instr::Counters;

// CHECK(text == Has("part")) prints both when it fails.
struct Has {
  explicit Has(std::string wanted) : part(std::move(wanted)) {}

  friend bool operator==(const std::string& text, const Has& has) {
    return text.find(has.part) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, const Has& has) {
    return out << "..." << has.part << "...";
  }

  std::string part;
};

inline std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part) {
  REQUIRE(text.find(old_part) != std::string_view::npos);
  return fmt::format("{}", fmt::join(split(text, old_part), new_part));
}

}  // namespace profuse::testing
