// The merge stage for sample profiles.
#pragma once

#include <map>

#include <absl/container/node_hash_map.h>

#include "formats/sample/records.h"
#include "stages/common/diagnostics.h"
#include "stages/merge/shards.h"

namespace profuse::sample {

using FunctionKey = std::tuple<const Symbol*, u64, std::vector<Caller>>;  // symbol, checksum and context
using FunctionMap = absl::node_hash_map<FunctionKey, Function>;
using FunctionShards = Shards<FunctionMap>;

// Call trees to which files are added in place. Runs of one program have mostly the same locations in the
// same order, so a record is usually found just after the previous one, and only a new record allocates.
class FunctionSums {
 public:
  // `symbols` has the pooled symbol for each of records.symbols.
  void add(const Records& records, std::span<const Symbol* const> symbols, u64 weight);
  void add(Function function, u64 weight);

  [[nodiscard]] size_t memory() const { return memory_; }
  // These leave the sums empty.
  std::vector<Function> take();
  void flush(FunctionShards& shards);

 private:
  Function& function_for(const Records& records, const BodyHeader& header,
                         std::span<const Symbol* const> symbols);

  FunctionMap functions_;
  size_t memory_ = 0;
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

// One thread's sums.
class Sums {
 public:
  void add_extras(const Records& records, u64 weight, InputIndex input);
  void add(Merged trees, u64 weight, InputIndex input);

  FunctionSums functions;
  Extras extras;

 private:
  std::string last_symbol_list_;  // to skip repeats, since runs of one binary all have the same list
};

// Returns the contents of the shards, with combine() applied to each function.
Merged shard_merge(std::span<Sums* const> all, FunctionShards& shards);

}  // namespace profuse::sample
