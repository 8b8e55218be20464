// The smallest whole family, as an example and as a test of the contract in stages/family.h.
//
// A toy profile is the line "toy", and then "NAME COUNT" on each line. Files match by their path within a
// directory or an archive, so the output is a tree with one file for each path.
#include <map>

#include "formats/common/text.h"
#include "formats/partial/codec.h"
#include "stages/common/name_pool.h"
#include "stages/merge/merger.h"
#include "stages/merge/shards.h"

namespace profuse::toy {
namespace {

constexpr std::string_view payload_magic{"\0toy", 4};

// By path, and then name.
using Counts = std::map<std::pair<std::string, std::string>, u64>;

struct Options {
  u64 min_count = 0;
};

void declare_options(OptionTable& table, FamilySettings& settings, Command command) {
  if (command != Command::merge) return;
  auto& options = settings.of<Options>();
  table.group("Toy profiles", ActsOn::result)
      .value(
          "toy-min-count", "N", [&](Text text) { options.min_count = parse_in_range(text, 0, saturated); },
          "leave out names whose merged count is below N");
}

Claim claim(std::string_view bytes) {
  if (bytes.starts_with(payload_magic)) return {Evidence::magic};
  return {bytes.starts_with("toy\n") ? Evidence::record : Evidence::none};
}

Counts read_counts(const InputFile& input) {
  Counts counts;
  std::string_view rest = input.bytes;
  take_line(rest);
  for (u64 line = 2; !rest.empty(); ++line) {
    const std::vector<std::string_view> fields = split(take_line(rest), " ");
    const std::optional<u64> count = parse_number(fields.back());
    if (fields.size() != 2 || !count)
      throw Error(diag::malformed_text, at_line(line), "this is not NAME COUNT");
    add_to(counts[{input.path, std::string(fields.front())}], *count);
  }
  return counts;
}

class Stages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return sums.size() * sizeof(Counts::value_type); }
    void flush() {
      const std::vector<Counts::value_type> all(sums.begin(), sums.end());
      shards->add_batch(
          all.size(), [&](size_t i) { return fast_hash(all[i].first.second); },
          [&](Counts& shard, size_t i) { add_to(shard[all[i].first], all[i].second); });
      sums.clear();
    }

    Shards<Counts>* shards;
    Counts sums{};
  };
  using File = Counts;
  using Merged = Counts;

  explicit Stages(const FamilyContext& context) : settings_(context.settings), shards_(context.waits) {}

  Local make_local() { return {&shards_}; }

  static File decode(Local& /*local*/, const InputFile& input, FileFacts& facts) {
    if (is_payload(input.bytes.starts_with(payload_magic), input))
      return partial::Decoder(input.bytes.substr(payload_magic.size())).read<Counts>();
    Counts counts = read_counts(input);
    facts.format = "toy";
    facts.readers = "toy compilers";
    facts.has_records = !counts.empty();
    return counts;
  }

  static void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) {}

  static void accumulate(Local& local, const File& file, u64 weight, InputIndex /*input*/) {
    for (const auto& [key, count] : file) add_to(local.sums[key], count, weight);
  }

  static void tally(Local& /*local*/, const File& file, Tally& tally) {
    for (const auto& [key, count] : file) tally.add(absl::HashOf(key), count, tally.wants(key.second));
  }

  Merged shard_merge(std::span<Local* const> /*locals*/) {
    Counts merged;
    for (Counts& part : shards_.take_each([](Counts shard) { return shard; })) merged.merge(part);
    return merged;
  }

  // Toy profiles have no checksums, so no entry is ever stale.
  static void revise(Merged& merged, const auto& visit) {
    for (Counts::value_type& entry : merged)
      visit(FunctionId{absl::HashOf(entry.first)}, [&](const auto& change) { change(entry.second); });
  }

  Artefact emit(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    Tree tree;
    for (const auto& [key, count] : merged) {
      Pieces& file = tree.try_emplace(key.first, Pieces{"toy\n"}).first->second;
      if (count >= settings_->of<Options>().min_count)
        file.push_back(fmt::format("{} {}\n", key.second, count));
    }
    return {.content = std::move(tree), .format = "toy", .is_text = true};
  }

  static PartialPayload save(const Merged& merged, Diagnostics& /*diagnostics*/) {
    partial::Encoder out;
    out.bytes(payload_magic);
    out(merged);
    return {Pieces{out.take()}};
  }

  Inspection inspect(const Merged& merged, Diagnostics& /*diagnostics*/) const {
    Inspection inspection{"toys"};
    for (const auto& [key, count] : merged)
      inspection.functions.emplace_back(FunctionDigest{key.second})
          .add(fast_hash(key.first), count, settings_->inspect);
    return inspection;
  }

 private:
  const FamilySettings* settings_;
  Shards<Counts> shards_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = "toy",
          .summary = "Toy profiles",
          .forms = {form_of<Stages>(claim)},
          .writes_tree = true,
          .declare_options = declare_options};
}

}  // namespace profuse::toy
