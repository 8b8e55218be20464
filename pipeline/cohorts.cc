#include "pipeline/cohorts.h"

#include "pipeline/verdict.h"
#include "stages/write/compress.h"

namespace profuse {
namespace {

void add_files(Cohort& cohort, const partial::Manifest& files, const BinaryIds& ids, InputIndex input) {
  partial::Section& header = cohort.header;
  header.is_pooled |= cohort.first_input != no_input && ids != header.binary_ids;
  header.binary_ids.insert(ids.begin(), ids.end());
  header.files.add({files.merged, files.merged_bytes, files.formats});
  cohort.first_input = std::min(cohort.first_input, input);
}

std::string take_payload(Cohort::Waiting& section) {
  std::string bytes = std::move(section.bytes);
  if (!section.is_compressed) return bytes;
  Buffer expanded;
  Decompressor().expand(Compression::zstd, bytes, {saturated}, expanded);
  return std::string(expanded.view());
}

}  // namespace

Cohorts::Cohorts(const MergeOptions& options, Families families, const FamilyContext& context, size_t lanes)
    : options_(&options),
      families_(families),
      context_(context),
      lanes_(lanes),
      plain_(std::make_shared<Mergers>(families, context, lanes, options.product == Product::inspection)),
      builds_(options.filing.builds.begin(), options.filing.builds.end()) {
  context_.goes_straight_to_emit = false;  // only the plain cohort does
}

std::shared_ptr<Mergers> Cohorts::make_mergers() const {
  return std::make_shared<Mergers>(families_, context_, lanes_, false);
}

CohortKey Cohorts::key_for(u64 denominator, const BinaryIds& build) {
  if (options_->product != Product::sections) return {.denominator = denominator};
  const std::scoped_lock lock(mutex_);
  if (builds_.size() < max_builds) builds_.insert(build);
  const bool is_apart = builds_.contains(build);
  return {options_->filing.day, denominator, is_apart ? build : BinaryIds(), !is_apart};
}

// A file for a store is decoded by the plain mergers to find its build. The first build gets those mergers,
// so that the usual batch of one build is decoded once.
const Mergers& Cohorts::mergers_for(const CohortKey& key) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Mergers>& mergers = cohorts_[key].mergers;
  if (mergers) return *mergers;
  const bool may_be_plain = key == CohortKey() || options_->product == Product::sections;
  mergers = may_be_plain && !std::exchange(is_plain_taken_, true) ? plain_ : make_mergers();
  return *mergers;
}

void Cohorts::count_file(const CohortKey& key, const partial::Manifest& files, const BinaryIds& ids,
                         InputIndex input) {
  const std::scoped_lock lock(mutex_);
  add_files(cohorts_[key], files, ids, input);
}

bool Cohorts::is_plain(const partial::Section& section, Weight weight) const {
  const Product product = options_->product;
  if (product == Product::functions || product == Product::verdict) return true;
  const bool keeps_days =
      product == Product::partial || product == Product::sections || options_->ageing.is_set();
  return section.denominator == 1 && weight.denominator == 1 && product != Product::partial &&
         !(section.day && keeps_days);
}

CohortKey Cohorts::key_of(const partial::Section& section, Weight weight) {
  const u64 denominator = saturating_multiply(section.denominator, weight.denominator);
  if (denominator == saturated)
    throw Error(diag::invalid_value, "its weight and those inside it multiply to too small a fraction");
  if (options_->product == Product::sections) {
    return section.is_pooled ? CohortKey{options_->filing.day, denominator, {}, true}
                             : key_for(denominator, section.binary_ids);
  }
  const bool keeps_builds = options_->product == Product::partial || !options_->ageing.current.empty();
  if (!keeps_builds || !section.day)
    return {options_->ageing.is_set() ? section.day : std::nullopt, denominator};
  return {section.day, denominator, section.is_pooled ? BinaryIds() : section.binary_ids, section.is_pooled};
}

void Cohorts::add_section(const partial::Section& section, std::string_view payload, Weight weight,
                          InputIndex input) {
  const CohortKey key = key_of(section, weight);
  Cohort::Waiting waiting{std::string(payload), false, section.payload_version, weight.numerator, input};
  const u64 held_bytes = waiting_bytes_ += payload.size();
  if (held_bytes > context_.budgets.small_cache()) {
    waiting.bytes = joined(compress(Compression::zstd, {std::move(waiting.bytes)}));
    waiting.is_compressed = true;
  }
  const std::scoped_lock lock(mutex_);
  Cohort& cohort = cohorts_[key];
  cohort.waiting.push_back(std::move(waiting));
  cohort.header.is_pooled |= section.is_pooled;
  add_files(cohort, section.files, section.binary_ids, input);
  waiting_files_[key.day].add(section.files);
}

std::set<std::shared_ptr<Mergers>> Cohorts::all_mergers() {
  std::set<std::shared_ptr<Mergers>> all = {plain_};
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, cohort] : cohorts_) {
    if (cohort.mergers) all.insert(cohort.mergers);
  }
  return all;
}

void Cohorts::flush(size_t lane) {
  for (const std::shared_ptr<Mergers>& mergers : all_mergers()) {
    for (const std::unique_ptr<Merger>& merger : *mergers) merger->flush(lane);
  }
}

void Cohorts::discard(std::string_view family) {
  for (const std::shared_ptr<Mergers>& mergers : all_mergers()) {
    for (const std::unique_ptr<Merger>& merger : *mergers) {
      if (merger->name() == family) merger->discard();
    }
  }
}

bool Cohorts::has_only_plain() const {
  return std::ranges::all_of(
      cohorts_, [](const auto& entry) { return entry.first == CohortKey() && entry.second.waiting.empty(); });
}

std::optional<Day> Cohorts::newest_day() const {
  return cohorts_.empty() ? std::nullopt : cohorts_.rbegin()->first.day;
}

void Cohorts::keep_days(const std::function<bool(Day)>& is_in, Statistics& statistics) {
  for (const auto& [day, files] : std::exchange(waiting_files_, {})) {
    statistics.manifest.add(!day || is_in(*day) ? files : partial::Manifest{.excluded = files.merged});
  }
  std::erase_if(cohorts_, [&](const auto& entry) {
    return entry.second.first_input == no_input || (entry.first.day && !is_in(*entry.first.day));
  });
}

Merger* Cohorts::sum(Cohort& cohort, Statistics& statistics, Diagnostics& diagnostics) const {
  if (!cohort.mergers) cohort.mergers = make_mergers();
  for (Cohort::Waiting& section : std::exchange(cohort.waiting, {})) {
    try {
      statistics.add_traits(cohort.mergers->add_payload(0, take_payload(section), section.version,
                                                        section.weight, section.input),
                            section.input);
    } catch (...) {
      diagnostics.error(message_of_current_exception(), section.input);
    }
  }
  if (!diagnostics.has_errors()) check_inputs_agree(statistics, diagnostics);
  Merger* merger = diagnostics.has_errors() ? nullptr : cohort.mergers->used();
  if (merger != nullptr) merger->shard_merge();
  return merger;
}

std::vector<SavedSection> Cohorts::save(Statistics& statistics, Diagnostics& diagnostics) {
  std::vector<SavedSection> sections;
  for (auto& [key, cohort] : cohorts_) {
    SavedSection saved{std::move(cohort.header), {}};
    saved.header.day = key.day;
    saved.header.denominator = key.denominator;
    saved.header.is_pooled |= key.is_pooled;
    if (!cohort.mergers && cohort.waiting.size() == 1 && cohort.waiting.front().weight == 1) {
      saved.payload = {{take_payload(cohort.waiting.front())}, cohort.waiting.front().version};
    } else if (Merger* merger = sum(cohort, statistics, diagnostics)) {
      saved.payload = merger->save(diagnostics);
    }
    cohort = {};
    sections.push_back(std::move(saved));
  }
  return sections;
}

}  // namespace profuse
