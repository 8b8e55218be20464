// The merge stage for fdata.
#pragma once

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

  // Adds line(i) for each i below `count`, or nothing where that is null.
  void add(size_t count, const std::function<std::optional<Line>(size_t)>& line);
  std::vector<std::vector<FdataRecord>> take();

 private:
  // Records are appended, and combined whenever they have doubled.
  struct Shard {
    void combine();

    std::vector<FdataRecord> records;
    size_t combined = 0;
  };

  void add(std::span<const Line> lines);

  NamePool names_;
  Shards<Shard> shards_;
};

// The sums of the counts seen for each line of a line cache.
class LineSums {
 public:
  void add(const LineMatches& seen, size_t known_lines, u64 weight);
  void add(LineSums other);
  void flush(const KnownLines& known, FdataShards& shards) const;

 private:
  std::vector<u64> repeats_;  // for each line, the total weight of its matches with the cached counts
  std::vector<Counts> recounts_;
  std::vector<u8> has_recounts_;
};

void add_uncached(const LineMatches& seen, Mode mode, u64 weight, FdataShards& shards);

// Lists the counts of matched lines for `blame`, and parses each cached line only once.
class LineTally {
 public:
  void tally(const LineMatches& seen, const KnownLines& known, Tally& tally);

 private:
  struct Tallied {
    Tallied(const Line& line, Tally& tally);

    u64 key;
    u64 count;
    bool is_wanted;
  };

  std::vector<Tallied> tallied_;
};

// The inputs' headers, combined. They must agree in all but the events, or the job fails.
struct FdataHeaders {
  void add(const FdataHeader& header);
  void add(const FdataHeaders& other);

  Mode mode = Mode::branches;
  bool is_bolted = false;
  std::set<std::string> events;
};

struct MergedFdata {
  FdataHeaders headers;
  // A `from` name is in one part only. Each function's records are together, ordered as their lines will be.
  std::vector<std::vector<FdataRecord>> parts;
};

}  // namespace profuse::bolt
