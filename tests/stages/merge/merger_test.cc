#include "stages/merge/merger.h"

#include <fmt/ranges.h>

#include "stages/common/name_pool.h"
#include "stages/merge/shards.h"
#include "tests/support/check.h"
#include "tests/support/null_family.h"

namespace profuse::testing {
namespace {

// Each file adds its size to the thread's sums, and the output lists the sizes that were flushed.
struct GrowingStages : NullStages {
  struct Local {
    [[nodiscard]] size_t memory() const { return held; }
    void flush() { flushed.push_back(std::exchange(held, 0)); }

    u64 held = 0;
    Counts flushed{};
  };
  using Merged = Counts;

  using NullStages::NullStages;
  static Local make_local() { return {}; }
  static File decode(Local& local, const InputFile& input, FileFacts& /*facts*/) {
    local.held += input.bytes.size();
    return {};
  }
  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}
  static void accumulate(Local& /*local*/, File& /*file*/, u64 /*weight*/, InputIndex /*input*/) {}
  static void tally(Local& /*local*/, File& /*file*/, Tally& /*tally*/) {}
  static Merged shard_merge(std::span<Local* const> locals) { return locals.front()->flushed; }
  static void revise(Merged& /*merged*/, const auto& /*visit*/) {}
  static Artefact emit(const Merged& merged, Diagnostics& /*diagnostics*/) {
    return {Pieces{fmt::to_string(fmt::join(merged, " "))}};
  }
  static PartialPayload save(const Merged& /*merged*/, Diagnostics& /*diagnostics*/) { return {}; }
};

TEST_CASE("sums are flushed once they pass their budget, after a bad file too, and at the end") {
  FamilySettings settings;
  settings.budgets.local_sums = 4;
  MergerOf<GrowingStages> merger("growing", {&settings}, 1);
  FileFacts facts;
  for (const std::string_view bytes : {"ab", "cd", "e", "bad file", "f"}) {
    merger.decode(0, {bytes}, facts);
    if (bytes != "bad file") merger.accumulate(0, 1, 0);
  }
  merger.shard_merge();
  Diagnostics diagnostics;
  CHECK(joined(std::get<Pieces>(merger.emit(diagnostics).content)) == "5 8 1");
}

TEST_CASE("shards give back all that was added, once") {
  Shards<Counts> shards;
  shards.add_batch(
      1000, [](size_t i) { return fast_hash(std::to_string(i)); },
      [](Counts& shard, size_t i) { shard.push_back(i); });
  const auto as_it_is = [](const Counts& shard) { return shard; };
  const Counts all = shards.take_all(as_it_is);
  CHECK(all.size() == 1000);
  CHECK(std::set(all.begin(), all.end()).size() == 1000);
  CHECK(shards.take_all(as_it_is).empty());
}

}  // namespace
}  // namespace profuse::testing
