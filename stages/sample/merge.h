// The merge stage for sample profiles.
#pragma once

#include <map>

#include "formats/sample/records.h"
#include "stages/common/diagnostics.h"
#include "stages/merge/budget.h"
#include "stages/merge/indexed_list.h"
#include "stages/merge/shards.h"

namespace profuse::sample {

// Call trees to which files are added in place. Runs of one program have mostly the same locations in the
// same order, so a record is usually found just after the previous one, and only a new record allocates.
class FunctionSums {
 public:
  // `symbols` has the pooled symbol for each of records.symbols.
  void add(const Records& records, std::span<const Symbol* const> symbols, u64 weight);
  // Adds only the functions that start at these records.
  void add(const Records& records, std::span<const u32> starts, std::span<const Symbol* const> symbols,
           u64 weight);
  void add(Function function, u64 weight);

  [[nodiscard]] size_t memory() const { return memory_; }
  // This leaves the sums empty.
  std::vector<Function> take();

 private:
  IndexedList<Function> functions_;  // by symbol, context and checksum
  size_t memory_ = 0;
};

struct SharedSums {
  SharedSums(const Budgets& budgets, WaitTimer waits)
      : shards(waits), local_budget(std::min(budgets.local_sums, u64{32} << 20U)) {}

  Shards<FunctionSums> shards;
  u64 local_budget;
  std::atomic<u64> local_memory = 0;  // of all the threads' own trees
};

// What the inputs say besides their functions.
struct Extras {
  void add(const Extras& other, u64 weight = 1);
  // Returns the merged working set. Each bucket has the mean of the inputs' numbers of counters, and the sum
  // of their least counts.
  [[nodiscard]] WorkingSet working_set() const;

  struct Bucket {
    u64 counters = 0;
    u64 least = 0;
  };

  std::map<Encoding, InputIndex> encodings;  // the first input in each
  u32 traits = 0;
  bool has_plain_discriminators = false;  // some extbinary input is not marked as flow-sensitive
  std::set<std::string, std::less<>> symbol_list;
  u64 scaled_locations = 0;
  u64 working_sets = 0;
  std::array<Bucket, std::tuple_size_v<WorkingSet>> buckets{};
};

struct Merged {
  std::vector<Function> functions;  // in no order
  Extras extras;
};

// One thread's sums. Trees of its own pay only while those of all threads fit in the processor's cache. Past
// that, the thread adds straight to the shards, so that a large program has one copy however many threads
// run.
class Sums {
 public:
  explicit Sums(SharedSums& shared) : shared_(&shared) {}

  void add_extras(const Records& records, u64 weight, InputIndex input);
  void add(const Records& records, std::span<const Symbol* const> symbols, u64 weight);
  void add(Merged trees, u64 weight, InputIndex input);

  [[nodiscard]] size_t memory() const { return functions_.memory(); }
  void flush();

  Extras extras;

 private:
  void add_to_shards(std::vector<Function> functions, u64 weight);

  SharedSums* shared_;
  FunctionSums functions_;
  bool has_outgrown_cache_ = false;
  std::string last_symbol_list_;  // to skip repeats, since runs of one binary all have the same list
};

// Returns the contents of the shards, with combine() applied to each function.
Merged shard_merge(std::span<Sums* const> all, SharedSums& shared);

}  // namespace profuse::sample
