// The decode stage for BOLT's YAML.
//
// Between runs of one binary, most functions' text is the same to the byte, and libyaml is slow. So a
// document is split into its functions, the functions that have been parsed are cached, and only the new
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
  // It keeps its text, and the parsed functions take about twice as many bytes again.
  [[nodiscard]] size_t memory() const { return sizeof(YamlChunk) + 3 * text_size; }

  std::string text;  // empty if it is a whole document
  size_t text_size = 0;
  std::shared_ptr<const ProbeTable> probes;  // the table with which the inline trees were resolved
  bool lost_inline_trees = false;
};

struct YamlFile {
  YamlHeader header;
  std::shared_ptr<const ProbeTable> probes;
  std::vector<std::shared_ptr<const YamlChunk>> chunks;
};

// Safe to use from any thread.
class YamlDecoder {
 public:
  YamlDecoder(u64 budget, WaitTimer waits) : budget_(budget), known_(waits) {}

  YamlFile decode(std::string_view bytes, const Limits& limits, FileFacts& facts);

  // How much memory chunks may take. A function has a new text for each new set of counts, so without a bound
  // they would grow with the number of files.
  [[nodiscard]] u64 room() const;
  void clear();

 private:
  using Shard = absl::flat_hash_map<u64, std::shared_ptr<const YamlChunk>>;  // by the hash of their text

  std::optional<YamlProfile> decode_in_parts(std::string_view text, YamlFile& file);
  std::shared_ptr<const YamlChunk> find(std::string_view text, u64 hash, const YamlFile& file);
  std::shared_ptr<const YamlChunk> find_or_parse(std::string_view text, u64 hash, const YamlFile& file);
  void use_probes(ProbeTable table, YamlFile& file);

  u64 budget_;
  std::atomic<u64> largest_file_ = 0;
  std::atomic<u64> memory_ = 0;
  std::atomic<size_t> files_ = 0;
  std::mutex mutex_;
  std::shared_ptr<const ProbeTable> probes_ = std::make_shared<ProbeTable>();  // the last file's
  Striped<Shard> known_;
};

}  // namespace profuse::bolt
