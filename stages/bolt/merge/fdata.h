// The merge stage for fdata.
#pragma once

#include <array>
#include <set>
#include <span>

#include "stages/bolt/decode/line_cache.h"
#include "stages/common/name_pool.h"
#include "stages/inspect/tally.h"
#include "stages/merge/shards.h"

namespace profuse::bolt {

using PooledLocation = BasicLocation<const Name*>;

struct FdataRecord {
  PooledLocation from;
  PooledLocation to;
  Counts counts;
};

// The shared sums. They are sharded by the `from` name, so that a function's records are in one shard.
class FdataShards {
 public:
  explicit FdataShards(WaitTimer waits = {}) : names_(nullptr, waits), shards_(waits) {}

  void add(std::span<const Line> lines);
  std::vector<std::vector<FdataRecord>> take();

 private:
  using Key = std::tuple<const Name*, u64, const Name*, u64, u16>;

  NamePool names_;
  Shards<absl::flat_hash_map<Key, Counts>> shards_;
};

// A line cache, with the sums of the counts seen for each of its lines.
class LineSums {
 public:
  void add(const LineMatches& seen, u64 weight);
  void tally(const LineMatches& seen, Tally& tally);
  // Adds the sums to the shards, and empties the cache.
  void flush(FdataShards& shards);

  [[nodiscard]] size_t memory() const {
    return known.memory() + repeats_.size() * (sizeof(u64) + sizeof(Recounts)) +
           tallied_.size() * sizeof(Tallied);
  }

  LineCache known;

 private:
  struct Recounts {
    Counts sum;
    bool any = false;
  };

  struct Tallied {
    u64 key = 0;
    u64 count = 0;
    bool is_wanted = false;
  };

  std::vector<Tallied> tallied_;  // each line, parsed once, if the job is `blame`
  std::vector<u64> repeats_;      // for each line, the total weight of its matches with the cached counts
  std::vector<Recounts> recounts_;
};

// The inputs' headers, combined. They must agree in all but the events, or the job fails.
struct FdataHeaders {
  void add(const FdataHeader& header);
  void add(const FdataHeaders& other);

  Mode mode = Mode::branches;
  bool is_bolted = false;
  std::set<std::string> events;
};

// One thread's sums.
struct FdataSums {
  LineSums& of(Mode mode) { return by_mode.at(static_cast<size_t>(mode)); }

  [[nodiscard]] size_t memory() const {
    return by_mode[0].memory() + by_mode[1].memory() + by_mode[2].memory();
  }
  void flush() {
    for (LineSums& sums : by_mode) sums.flush(*shards);
  }

  FdataShards* shards;
  std::array<LineSums, 3> by_mode{};  // a line that is valid in one mode is malformed in another
  FdataHeaders headers{};
};

struct MergedFdata {
  FdataHeaders headers;
  std::vector<std::vector<FdataRecord>> parts;  // in no order; a `from` name is in one part only
};

MergedFdata shard_merge(std::span<FdataSums* const> all, FdataShards& shards);

}  // namespace profuse::bolt
