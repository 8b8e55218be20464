#include "stages/instr/emit/supplement.h"

#include <algorithm>
#include <cctype>

#include <absl/container/flat_hash_map.h>

#include "formats/common/grouping.h"
#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic ambiguous_static_function{"ambiguous-static-function",
                                               "build both programs with `-funique-internal-linkage-names`"};
constexpr Diagnostic functions_supplemented{"functions-supplemented"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

// Counts name a static function "FILE;NAME". Returns what the samples would call it, or nothing for any other
// function.
std::optional<std::string> alias_of(std::string_view name, bool has_unique_suffixes) {
  constexpr std::string_view unique = ".__uniq.";
  if (name.find(';') == std::string_view::npos) return std::nullopt;
  for (const std::string_view ending : {".cpp;", "cc;", ".c;", ".hpp;", ".h;"}) {
    const auto found =
        std::ranges::search(name, ending, {}, [](u8 c) { return static_cast<char>(std::tolower(c)); });
    if (found.empty()) continue;
    const std::string_view file(name.begin(), found.end() - 1);
    const std::string_view alias(found.end(), name.end());
    if (!has_unique_suffixes) return std::string(alias.substr(0, alias.find(unique)));
    if (alias.find(unique) != std::string_view::npos) return std::string(alias);
    return fmt::format("{}{}{}", alias, unique, md5_digest(file));
  }
  return std::nullopt;
}

// The records that can be corrected, by the names that samples have for them.
class SampleNames {
 public:
  void add(Record& record, bool has_unique_suffixes) {
    by_name_.emplace(record.name->hash, &record);
    std::optional<std::string> alias = alias_of(record.name->text, has_unique_suffixes);
    if (!alias) return;
    const auto [known, is_new] = by_alias_.try_emplace(md5_hash(*alias), Alias{&record});
    if (!is_new) known->second = {nullptr, std::move(*alias)};
  }

  Record* find(u64 name_hash, Diagnostics& diagnostics) {
    if (const auto named = by_name_.find(name_hash); named != by_name_.end()) return named->second;
    const auto found = by_alias_.find(name_hash);
    if (found == by_alias_.end()) return nullptr;
    if (const std::string shared = std::exchange(found->second.shared, {}); !shared.empty()) {
      diagnostics.warn(Message(diag::ambiguous_static_function,
                               "several files have a static function {}, so its samples correct none of them",
                               shared)
                           .about(shared));
    }
    return found->second.record;
  }

 private:
  struct Alias {
    Record* record = nullptr;  // null if several have the alias
    std::string shared{};      // the alias in that case, until it has been reported
  };

  absl::flat_hash_map<u64, Record*> by_name_;
  absl::flat_hash_map<u64, Alias> by_alias_;
};

struct Heat {
  u64 entries = 0;
  u64 largest_line = 0;
};

// The lines of an inlined call that has no record count for the nearest body around it that has one.
absl::flat_hash_map<Record*, Heat> heat_by_record(const Samples& samples, SampleNames& names,
                                                  Diagnostics& diagnostics) {
  absl::flat_hash_map<Record*, Heat> heats;
  std::vector<Record*> owners;  // by depth
  for (const SampledBody& body : samples.bodies) {
    owners.resize(body.depth);
    Record* owner = names.find(body.name_hash, diagnostics);
    if (owner != nullptr) add_to(heats[owner].entries, body.entries);
    if (owner == nullptr && !owners.empty()) owner = owners.back();
    owners.push_back(owner);
    if (owner != nullptr) heats[owner].largest_line = std::max(heats[owner].largest_line, body.largest_line);
  }
  return heats;
}

// Returns whether the record changed. `target` is what its largest counter should become.
bool warm_up(Record& record, u64 target, u64 mark, float max_zero_share) {
  const u64 largest = std::ranges::max(record.counts);
  const auto zeros = static_cast<float>(std::ranges::count(record.counts, 0));
  if (largest == 0 || zeros / static_cast<float>(record.counts.size()) > max_zero_share) {
    record.counts.front() = mark;
    record.is_pseudo = true;
    return true;
  }
  if (target <= largest) return false;
  const auto scale = [&](u64& count) { count = narrow(u128{count} * target / largest); };
  for (u64& count : record.counts) scale(count);
  for (SiteValue& value : record.values) scale(value.count);
  return true;
}

}  // namespace

void supplement(Profile& profile, const Samples& samples, const SupplementOptions& options,
                const Thresholds& thresholds, Diagnostics& diagnostics) {
  CountList counts;
  SampleNames names;
  for (std::vector<Record>& part : profile.parts) {
    const auto has_same_name = [](const Record& a, const Record& b) { return a.name == b.name; };
    for_each_run(std::span(part), has_same_name, [&](std::span<Record> of_name) {
      if (of_name.size() > 1 || of_name.front().is_pseudo) return;
      names.add(of_name.front(), samples.has_unique_suffixes);
      for (const u64 count : of_name.front().counts) counts.add(count);
    });
  }
  const Cutoffs summary = counts.cutoffs();
  const u64 cold_count = options.cold_count != 0 ? options.cold_count : thresholds.cold(summary);
  const u64 hot_samples = thresholds.hot(samples.summary);
  const u64 cold_samples = thresholds.cold(samples.summary);

  // A margin above the threshold keeps a function on the right side of it once its callers are inlined.
  constexpr u64 margin = 3;
  u64 changed = 0;
  for (const auto& [record, heat] : heat_by_record(samples, names, diagnostics)) {
    const u64 score = std::max(heat.entries, heat.largest_line);
    if (score < cold_samples || std::ranges::max(record->counts) > cold_count ||
        record->counts.size() < options.min_counters)
      continue;
    const bool is_hot = score >= hot_samples;
    const u64 target = saturating_multiply(margin, is_hot ? thresholds.hot(summary) : cold_count);
    changed += warm_up(*record, target, is_hot ? pseudo_hot : pseudo_warm, options.max_zero_share) ? 1 : 0;
  }
  diagnostics.detail(Message(diag::functions_supplemented, "the samples raised the counts of {}",
                             plural(changed, "function")));
}

}  // namespace profuse::instr
