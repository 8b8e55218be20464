// The decode stage for BOLT's YAML.
//
// Between runs of one binary, most functions' text is the same to the byte, and libyaml is slow. So a
// document is split into its functions, each thread caches the functions that it has parsed, and only the new
// ones are parsed, in parallel.
#pragma once

#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/bolt/yaml.h"
#include "formats/common/limits.h"
#include "stages/common/file_facts.h"
#include "stages/common/name_pool.h"

namespace profuse::bolt {

inline constexpr const char* yaml_format = "BOLT YAML";

// Some functions and the text they were read from. Immutable.
struct YamlChunk : YamlFunctions {
  std::string text;
  std::shared_ptr<const ProbeTable> probes;  // the table with which the inline trees were resolved
  bool lost_inline_trees = false;
};

struct YamlFile {
  YamlHeader header;
  std::shared_ptr<const ProbeTable> probes;
  std::vector<std::shared_ptr<const YamlChunk>> chunks;
};

// Each thread has its own.
class YamlDecoder {
 public:
  YamlFile decode(std::string_view bytes, const Limits& limits, FileFacts& facts);

  [[nodiscard]] size_t memory() const { return memory_; }

 private:
  std::optional<YamlProfile> decode_in_parts(std::string_view text, YamlFile& file);
  void use_probes(ProbeTable table, YamlFile& file);

  std::shared_ptr<const ProbeTable> probes_ = std::make_shared<ProbeTable>();  // the last file's
  absl::flat_hash_map<std::string_view, std::shared_ptr<const YamlChunk>, TextHash> known_;
  size_t memory_ = 0;
};

}  // namespace profuse::bolt
