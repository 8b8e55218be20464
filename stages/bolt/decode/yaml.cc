#include "stages/bolt/decode/yaml.h"

#include <algorithm>

#include "formats/common/text.h"
#include "stages/bolt/decode/fdata.h"
#include "stages/bolt/normalise.h"
#include "stages/common/parallel.h"

namespace profuse::diag {
constexpr Diagnostic unknown_key{"unknown-key", "if a newer BOLT wrote it, update profuse", Topic::loss};
constexpr Diagnostic inline_trees_dropped{
    "inline-trees-dropped", "merge-fdata drops that table; merge its inputs instead", Topic::loss};
}  // namespace profuse::diag

namespace profuse::bolt {
namespace {

std::shared_ptr<const YamlChunk> make_chunk(YamlFunctions read, std::string_view text, size_t text_size,
                                            const std::shared_ptr<const ProbeTable>& probes) {
  auto chunk =
      std::make_shared<YamlChunk>(YamlChunk{std::move(read), std::string(text), text_size, nullptr, false});
  for (Function& function : chunk->functions) {
    if (!function.inline_tree.empty()) {
      chunk->probes = probes;
      chunk->lost_inline_trees = probes->guids.empty();
    }
    normalise(function, *probes);
  }
  return chunk;
}

void describe(const YamlProfile& frame, const YamlFile& file, FileFacts& facts) {
  const YamlHeader& header = file.header;
  facts.format = yaml_format;
  facts.readers = "llvm-bolt";
  if (const std::optional<std::string> id = from_hex(header.build_id)) facts.binary_ids = {*id};
  facts.traits = {
      form_trait("YAML"),
      {"cannot mix lbr and sample profiles", header.has_samples ? "has samples" : "has branches"},
      {"cannot mix profiles whose dfs-order differs", header.is_dfs_order ? "has true" : "has false"},
      {"cannot mix profiles whose hash-func differs", header.uses_xxh3 ? "has xxh3" : "has std-hash"}};

  std::set<std::string> unknown_keys = frame.unknown_keys;
  bool lost_inline_trees = false;
  for (const std::shared_ptr<const YamlChunk>& chunk : file.chunks) {
    facts.has_records |= !chunk->functions.empty();
    unknown_keys.insert(chunk->unknown_keys.begin(), chunk->unknown_keys.end());
    lost_inline_trees |= chunk->lost_inline_trees;
  }
  for (const std::string& key : unknown_keys) {
    facts.warnings.push_back(Message(diag::unknown_key, "the unknown key '{}' is dropped", key));
  }
  if (lost_inline_trees) {
    facts.warnings.push_back(
        Message(diag::inline_trees_dropped,
                "the inline trees are dropped: they refer to a pseudo_probe_desc that is missing"));
  }
  if (!frame.has_end_marker) facts.warnings.push_back(missing_end_marker());
}

}  // namespace

YamlFile YamlDecoder::decode(std::string_view bytes, const Limits& limits, FileFacts& facts) {
  const std::string_view text = without_byte_order_mark(bytes);
  YamlFile file;
  if (text.size() > largest_file_) largest_file_ = text.size();
  if (memory_ > room()) clear();
  std::optional<YamlProfile> profile = decode_in_parts(text, file);
  if (!profile) {
    // The layout is unusual or the file has an error. Parsing the whole document shows which, and gives the
    // right line numbers.
    profile = read_yaml(text);
    use_probes(std::move(profile->probes), file);
    file.chunks = {make_chunk({std::move(profile->functions), {}}, {}, text.size(), file.probes)};
  }
  for (const std::shared_ptr<const YamlChunk>& chunk : file.chunks) {
    for (const Function& function : chunk->functions) limits.check_name(function.name);
  }
  file.header = profile->header;
  describe(*profile, file, facts);
  return file;
}

std::optional<YamlProfile> YamlDecoder::decode_in_parts(std::string_view text, YamlFile& file) try {
  const std::optional<YamlParts> parts = split_yaml(text);
  if (!parts) return std::nullopt;
  YamlProfile frame = read_yaml(parts->frame);
  if (!frame.functions.empty() || frame.functions_line != parts->functions_line) return std::nullopt;
  use_probes(std::move(frame.probes), file);

  file.chunks.resize(parts->functions.size());
  std::vector<std::pair<size_t, u64>> unknown;
  for (size_t i = 0; i < file.chunks.size(); ++i) {
    const u64 hash = fast_hash(parts->functions[i]);
    file.chunks[i] = find(parts->functions[i], hash, file);
    if (!file.chunks[i]) unknown.emplace_back(i, hash);
  }
  // Files that are in flight together start at different functions, and so share the parsing.
  const size_t start = absl::HashOf(files_++) % (unknown.size() + 1);
  std::ranges::rotate(unknown, unknown.begin() + static_cast<std::ptrdiff_t>(start));
  constexpr size_t functions_in_a_task = 64;
  parallel_for_batches(unknown.size(), functions_in_a_task, [&](size_t first, size_t last) {
    for (const auto& [i, hash] : std::span(unknown).subspan(first, last - first))
      file.chunks[i] = find_or_parse(parts->functions[i], hash, file);
  });
  return frame;
} catch (const Error&) {
  return std::nullopt;
}

std::shared_ptr<const YamlChunk> YamlDecoder::find(std::string_view text, u64 hash, const YamlFile& file) {
  std::shared_ptr<const YamlChunk> chunk;
  known_.with_shard(hash, [&](const Shard& shard) {
    if (const auto found = shard.find(hash); found != shard.end()) chunk = found->second;
  });
  return chunk && chunk->text == text && (!chunk->probes || chunk->probes == file.probes) ? chunk : nullptr;
}

std::shared_ptr<const YamlChunk> YamlDecoder::find_or_parse(std::string_view text, u64 hash,
                                                            const YamlFile& file) {
  if (std::shared_ptr<const YamlChunk> known = find(text, hash, file)) return known;
  std::shared_ptr<const YamlChunk> chunk =
      make_chunk(read_yaml_functions(text), text, text.size(), file.probes);
  if (budget_ == 0) return chunk;
  memory_ += chunk->memory();
  known_.with_shard(hash, [&](Shard& shard) { shard[hash] = chunk; });
  return chunk;
}

void YamlDecoder::use_probes(ProbeTable table, YamlFile& file) {
  const std::scoped_lock lock(mutex_);
  if (table != *probes_) probes_ = std::make_shared<const ProbeTable>(std::move(table));
  file.probes = probes_;
}

u64 YamlDecoder::room() const {
  return budget_ == 0 ? 0 : std::min(budget_, u64{8} << 20U) + 8 * largest_file_;
}

void YamlDecoder::clear() {
  memory_ = 0;
  parallel_for(shard_count, [&](size_t i) {
    known_.with_shard(u64{i} << (64 - shard_bits), [](Shard& shard) { Shard().swap(shard); });
  });
}

}  // namespace profuse::bolt
