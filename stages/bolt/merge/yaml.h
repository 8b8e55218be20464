// The merge stage for BOLT's YAML.
#pragma once

#include <map>
#include <span>

#include "stages/bolt/decode/yaml.h"
#include "stages/common/diagnostics.h"
#include "stages/inspect/tally.h"
#include "stages/merge/indexed_list.h"
#include "stages/merge/shards.h"

namespace profuse::bolt {

// Blocks are appended to a function, and combined whenever they and their edges have grown by half. Combining
// each time would be quadratic where every input brings new callees to one site.
struct YamlFunctionSum {
  void add(Function other);
  void combine();

  Function function;
  size_t combined = 0;
  size_t appended = 0;
};

// The shared sums. Functions of one name that differ in fid, hash or size are kept apart, and so are such
// blocks, for the emit stage to report.
using YamlShards = Shards<IndexedList<YamlFunctionSum>>;

// The inputs' headers and probe tables, combined.
struct YamlHeaders {
  void add(const YamlHeader& header);
  void add(const ProbeTable& table, InputIndex input);
  void add(const YamlHeaders& other);

  YamlHeader agreed;  // only its flags are set; the job fails unless the inputs agree on them
  std::set<std::string> binary_names;
  std::set<std::string> build_ids;
  std::set<std::string> origins;
  std::set<std::string> events;

  std::map<std::pair<u64, u64>, InputIndex> probe_hashes;  // the first input with each GUID and hash
  ProbeTable some_probe_table;
  bool probe_tables_differ = false;

 private:
  void add_flags(const YamlHeader& header);
  void add_table(const ProbeTable& table);
};

struct MergedYaml {
  YamlHeaders headers;
  std::vector<Function> functions;  // in no order
};

// For each chunk, the total weight of the files that had it.
class YamlSums {
 public:
  void add(const YamlFile& file, u64 weight, InputIndex input);
  void add(YamlSums other);
  void flush(YamlShards& shards);
  // That of the chunks which the sums keep alive.
  [[nodiscard]] size_t memory() const { return memory_; }

 private:
  struct Seen {
    u64 weight = 0;
    InputIndex origin = no_input;
  };

  void add(const std::shared_ptr<const YamlChunk>& chunk, Seen more);

  absl::flat_hash_map<std::shared_ptr<const YamlChunk>, Seen> seen_;
  size_t memory_ = 0;
};

void tally(const YamlFile& file, Tally& tally);

MergedYaml shard_merge(std::span<YamlHeaders* const> all, YamlShards& shards);

}  // namespace profuse::bolt
