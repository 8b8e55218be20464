// A profile of any family, in the terms in which `show` describes it and `diff` compares it.
#pragma once

#include <algorithm>
#include <any>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/common/counts.h"
#include "stages/inspect/coverage.h"

namespace profuse {

// What an inspection holds. Every family makes digests of its functions. Some can also give a description of
// the file in their own terms, which is much cheaper for a large one.
enum class Contents : u8 { digests, both, description };

struct InspectOptions {
  [[nodiscard]] bool details(std::string_view name) const {
    return all_functions || (!function.empty() && name.find(function) != std::string_view::npos);
  }

  std::string function;  // functions whose names contain this text are shown in detail
  bool all_functions = false;
  u64 hottest = 0;  // how many functions to list, or 0 for the default
  bool demangles = false;
  bool wants_counts = false;  // keep the individual counts, for a comparison
  bool notes_other_parts = true;
};

struct FunctionDigest {
  // Adds one count. `key` identifies what was counted, and can be compared between profiles within one
  // process.
  void add(u64 key, u64 count, const InspectOptions& options) {
    add_to(total, count);
    if (options.wants_counts && count > 0) counts.emplace_back(key, count);
  }

  std::string name;
  u64 total = 0;
  std::vector<std::pair<u64, u64>> counts{};
  std::string detail{};
  u64 version = 0;  // a hash of its checksum and shape, or 0 if it has none
  std::vector<std::pair<u64, u64>>
      versions{};  // set by rank_functions: each version of the name, and its total
};

// One file can hold counts of several kinds, which cannot be added to one another.
struct Part {
  friend auto operator<=>(const Part&, const Part&) = default;

  std::string_view key = "main";  // in JSON
  std::string_view prose = "main";
  std::string_view option{};  // the option that selects this part
};

struct Inspection {
  // Returns the inspection of part `wanted`: this one, one of `others`, or an empty one if there is none.
  [[nodiscard]] const Inspection& find(const Part& wanted) const;

  // Returns null unless there is a description of this type.
  template <class Description>
  [[nodiscard]] const Description* described_as() const {
    const auto* found = std::any_cast<std::shared_ptr<const Description>>(&description);
    return found != nullptr ? found->get() : nullptr;
  }

  std::string_view unit;                    // what it counts; only profiles with one unit can be compared
  std::vector<FunctionDigest> functions{};  // a name may come more than once
  std::vector<std::pair<std::string_view, u64>> totals{};  // totals other than the functions and their sum
  std::set<std::string> binary_ids{};
  u64 records = 0;  // how many functions there were before they were ranked
  Part part{};
  std::vector<Inspection> others{};  // the file's other parts, unless an option chose one
  std::any description{};            // a shared_ptr to the family's const Description, if that was asked for
  std::optional<Coverage> coverage{};
  std::vector<Message> shortfalls{};  // they fail the command once it has printed the rest
};

// Adds up the functions that share a name, and sorts the hottest first.
void rank_functions(Inspection& inspection);

}  // namespace profuse
