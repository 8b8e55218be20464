// Adds up sections. A thread keeps plain counters for the layout that each source file had last, and turns
// them into records only when the layout or the test name changes.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "stages/lcov/decode.h"
#include "stages/merge/shards.h"

namespace profuse::lcov {

// The sum of sections with any records. Adding takes a time that grows with what is added, not with the sum.
class SectionSum {
 public:
  // The section must be folded.
  void add(Section section);
  // The result is folded.
  Section take();

 private:
  // Records with new keys wait at the end of their list, until they are as many as the folded ones.
  Section records_;
  std::array<size_t, 5> folded_{};  // for each list
};

using SectionKey = std::pair<const Name*, const Name*>;  // a path and a test name
using SectionShards = Shards<absl::flat_hash_map<SectionKey, SectionSum>>;

// The sum of sections that have one layout and one key.
class LayoutSum {
 public:
  explicit LayoutSum(const DecodedSection& first);

  [[nodiscard]] bool takes(const DecodedSection& section) const {
    return section.layout == layout_ && section.test_name == key_.second;
  }
  void add(const DecodedSection& section, u64 weight, InputIndex input);

  [[nodiscard]] Section records() const;
  void flush_into(SectionShards& shards) const;
  // With the layout's, which this may be the last to hold.
  [[nodiscard]] size_t memory() const { return layout_->memory() + counts_.size() * sizeof(u64); }

 private:
  SectionKey key_;
  std::shared_ptr<const Layout> layout_;
  std::vector<u64> counts_;
  std::vector<bool> is_evaluated_;
  u64 weight_ = 0;  // of the counts in the layout's own records
  Fingerprint::Origin first_{};
};

class LocalSums {
 public:
  explicit LocalSums(SectionShards& shards) : shards_(&shards) {}

  // Lets go of the layouts that the cache no longer has.
  void add(DecodedFile& sections, u64 weight, InputIndex input);
  [[nodiscard]] size_t memory() const { return memory_; }
  void flush();

  absl::flat_hash_set<const Name*> left_out;  // the paths that a filter dropped

 private:
  SectionShards* shards_;
  absl::flat_hash_map<const Name*, LayoutSum> by_path_;
  size_t memory_ = 0;
};

struct MergedSource {
  struct Test {
    const Name* name = nullptr;
    Section records;
  };

  const Name* path = nullptr;
  std::vector<Test> tests;  // by name
};

struct Merged {
  std::vector<MergedSource> sources;  // by path
  std::vector<std::string> left_out;  // by path
};

Merged take_merged(SectionShards& shards, std::span<LocalSums* const> locals);

// For --current, a source file stands for a function, and its VER for the checksum.
FunctionId id_of(const MergedSource& source, const Section& records);

void revise(Merged& merged, const auto& visit) {
  for (MergedSource& source : merged.sources) {
    std::vector<MergedSource::Test> kept;
    for (MergedSource::Test& test : source.tests) {
      const auto for_each_count = [&](const auto& change) {
        for_each_counted_list(
            [&](auto& list) {
              for (auto& record : list) change(record.count);
            },
            test.records);
      };
      if (visit(id_of(source, test.records), for_each_count)) kept.push_back(std::move(test));
    }
    source.tests = std::move(kept);
  }
  std::erase_if(merged.sources, [](const MergedSource& source) { return source.tests.empty(); });
}

}  // namespace profuse::lcov
