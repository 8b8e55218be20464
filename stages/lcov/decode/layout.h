// What the sections of one source file share in all runs of a program: everything but the counts.
//
// A layout has a section's text with every count set to nothing. Most of a program does not run in one test,
// so the next section is nearly the same bytes. Comparing the two finds the counts, and nothing else is
// parsed.
#pragma once

#include "formats/lcov/count.h"
#include "formats/lcov/reader.h"
#include "stages/common/decode_cache.h"

namespace profuse::lcov {

// The counts of one section.
struct Hits {
  struct Hit {
    u32 counter = 0;  // records are numbered through the lists of for_each_counted_list
    u64 count = 0;    // 0 for a branch that was evaluated but not taken
  };

  std::vector<Hit> counts;
  std::vector<std::pair<Count::Range, std::string_view>> out_of_range;
};

class Layout : public Cacheable {
 public:
  // `body` was read from `text`.
  Layout(std::string_view text, u64 lines, Body body);
  // For a section of a partial merge, whose counts are in its records. It matches no text.
  explicit Layout(Section sums);

  // If `text` starts with this layout's body, sets its hits and returns its extent.
  std::optional<SectionFinder::Extent> match(std::string_view text, Hits& hits) const;

  [[nodiscard]] const Section& records() const { return records_; }  // folded
  [[nodiscard]] size_t counters() const;
  [[nodiscard]] bool has_only_summaries() const { return claims_lines_ && records_.lines.empty(); }
  [[nodiscard]] const std::optional<std::string>& next_test_name() const { return next_test_name_; }

  [[nodiscard]] u64 memory() const;
  [[nodiscard]] u64 surplus() const { return memory(); }

 private:
  // Where the blank text has the one character that stands for a field.
  struct Slot {
    static constexpr unsigned kind_bits = 3;

    [[nodiscard]] u32 counter() const { return counter_and_kind >> kind_bits; }
    [[nodiscard]] Field::Kind kind() const {
      return static_cast<Field::Kind>(counter_and_kind % (1U << kind_bits));
    }

    u32 offset = 0;
    u32 counter_and_kind = 0;
  };

  static bool take_field(std::string_view& text, Slot slot, Hits& hits);

  std::string blank_;
  u64 lines_ = 0;
  bool claims_lines_ = false;
  std::vector<Slot> slots_;
  Section records_;
  std::optional<std::string> next_test_name_;
};

}  // namespace profuse::lcov
