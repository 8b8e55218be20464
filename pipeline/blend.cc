#include "pipeline/blend.h"

#include <bit>

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic days_left_out{"days-left-out", "", Topic::loss};
constexpr Diagnostic no_days{"no-days", "only what `profuse collect` has stored has a day"};
constexpr Diagnostic stale_records_dropped{"stale-records-dropped", "", Topic::loss};
constexpr Diagnostic current_build_differs{
    "current-build-differs",
    "give --current a profile of each of today's programs, and none that was merged with --sparse"};
}  // namespace profuse::diag

namespace profuse {
namespace {

// A sum of scaled cohorts. Its counts are fixed-point numbers, so that they are rounded once, at the end, and
// not for each cohort. The fraction gives up bits if the largest count needs them.
class ScaledSum {
 public:
  ScaledSum(const Cohorts& cohorts, Diagnostics& diagnostics)
      : cohorts_(&cohorts), diagnostics_(&diagnostics), total_(cohorts.make_mergers()) {}

  void add(Merger& part, u64 day_weight, u64 denominator, InputIndex origin) {
    constexpr unsigned usable_bits = 62;  // some formats' counts are signed
    const u128 divisor = u128{full_weight} * denominator;
    add_to(bound_, Scale{day_weight, divisor}(part.largest_count()));
    const auto whole_bits = static_cast<unsigned>(std::bit_width(bound_));
    const unsigned room = usable_bits - std::min(whole_bits, usable_bits);
    if (room < fraction_bits_) {
      const std::shared_ptr<Mergers> old = release({Scale{1, u128{1} << (fraction_bits_ - room)}});
      if (old->used() != nullptr) pour(*old->used(), origin);
      fraction_bits_ = room;
    }
    part.rescale({Scale{day_weight << fraction_bits_, divisor}});
    pour(part, origin);
  }

  std::shared_ptr<Mergers> rounded(const FunctionHistory* history) {
    return release({Scale{1, u128{1} << fraction_bits_}, history, true});
  }

 private:
  void pour(Merger& part, InputIndex origin) {
    const PartialPayload payload = part.save(*diagnostics_);
    if (!diagnostics_->has_errors())
      total_->add_payload(0, joined(payload.bytes), payload.version, 1, origin);
  }

  std::shared_ptr<Mergers> release(const Rescaling& rescaling) {
    if (Merger* merger = total_->used()) {
      merger->shard_merge();
      merger->rescale(rescaling);
    }
    return std::exchange(total_, cohorts_->make_mergers());
  }

  const Cohorts* cohorts_;
  Diagnostics* diagnostics_;
  std::shared_ptr<Mergers> total_;
  unsigned fraction_bits_ = 20;
  u64 bound_ = 0;  // no count of the sum is much larger
};

class Blender {
 public:
  Blender(Cohorts& cohorts, const Report* current, Statistics& statistics, Diagnostics& diagnostics)
      : cohorts_(&cohorts), current_(current), statistics_(&statistics), diagnostics_(&diagnostics) {}

  // Returns the cohorts that have a day as one, in whole numbers.
  std::shared_ptr<Mergers> blend_days(const Ageing& ageing, Day as_of) {
    ScaledSum sum(*cohorts_, *diagnostics_);
    FunctionHistory history;
    std::map<Day, std::vector<std::pair<u64, Cohort*>>> days;  // with their denominators
    for (auto& [key, cohort] : cohorts_->all()) {
      if (key.day) days[*key.day].emplace_back(key.denominator, &cohort);
    }
    for (const auto& [day, cohorts] : days) {
      const std::chrono::hours age = as_of - day;
      const u64 weight =
          ageing.half_life ? decayed_weight(age.count(), ageing.half_life->count()) : full_weight;
      newest_ = {};
      for (const auto& [denominator, cohort] : cohorts) {
        if (Merger* part = pruned_sum(*cohort, &history))
          sum.add(*part, weight, denominator, cohort->first_input);
        history.end_build(cohort->header.files.merged);
        cohort->mergers.reset();
      }
      history.end_day(weight);
    }
    return sum.rounded(current_ != nullptr ? &history : nullptr);
  }

  // Adds the cohorts that have no day to `days`, which may be null.
  std::shared_ptr<Mergers> blend_rest(std::shared_ptr<Mergers> days) {
    std::map<CohortKey, Cohort>& all = cohorts_->all();
    if (all.begin()->first.day) return days;
    if (all.size() == 1 && all.begin()->first == CohortKey()) {
      pruned_sum(all.begin()->second, nullptr);
      return all.begin()->second.mergers;
    }
    ScaledSum sum(*cohorts_, *diagnostics_);
    if (days && days->used() != nullptr)
      sum.add(*days->used(), full_weight, 1, all.rbegin()->second.first_input);
    days.reset();
    for (auto& [key, cohort] : all) {
      if (key.day) break;
      if (Merger* part = pruned_sum(cohort, nullptr))
        sum.add(*part, full_weight, key.denominator, cohort.first_input);
      cohort.mergers.reset();
    }
    return sum.rounded(nullptr);
  }

  void report_pruning() const {
    if (pruning_.stale_records == 0 || diagnostics_->has_errors()) return;
    if (pruning_.kept_records == 0) {
      diagnostics_->error(
          Message(diag::current_build_differs,
                  "the current build has none of the inputs' functions; nothing was written"));
      return;
    }
    diagnostics_->note(Message(diag::stale_records_dropped,
                               "dropped {} that the current build no longer has, with {:.1f}% of the counts",
                               plural(pruning_.stale_records, "record"), stale_percentage(pruning_)));
    if (newest_.stale_counts <= newest_.kept_counts) return;
    diagnostics_->warn(Message(diag::current_build_differs,
                               "{:.1f}% of even the newest day's counts are not of the current build",
                               stale_percentage(newest_)));
  }

 private:
  static double stale_percentage(const Pruning& pruning) {
    const auto stale = static_cast<double>(pruning.stale_counts);
    return 100 * stale / std::max(stale + static_cast<double>(pruning.kept_counts), 1.0);
  }

  // Returns the cohort's sums without their stale records, or null after an error.
  Merger* pruned_sum(Cohort& cohort, FunctionHistory* history) {
    Merger* merger = cohorts_->sum(cohort, *statistics_, *diagnostics_);
    if (merger == nullptr || current_ == nullptr) return merger;
    if (std::optional<Message> conflict = find_conflict(statistics_->trait_values(), "this input",
                                                        current_->statistics.trait_values(), "--current")) {
      diagnostics_->error(std::move(*conflict), cohort.first_input);
      return nullptr;
    }
    const Pruning pruning = merger->prune(current_->functions, history);
    pruning_.add(pruning);
    if (history != nullptr) newest_.add(pruning);
    return merger;
  }

  Cohorts* cohorts_;
  const Report* current_;
  Statistics* statistics_;
  Diagnostics* diagnostics_;
  Pruning pruning_;
  Pruning newest_;
};

}  // namespace

std::optional<Day> apply_window(Cohorts& cohorts, const Ageing& ageing, Statistics& statistics,
                                Diagnostics& diagnostics) {
  const std::optional<Day> newest = cohorts.newest_day();
  const std::optional<Day> as_of = ageing.as_of ? ageing.as_of : newest;
  std::set<Day> left_out;
  cohorts.keep_days(
      [&](Day day) {
        const bool is_in = day <= as_of && (!ageing.window || as_of.value_or(day) - day < *ageing.window);
        if (!is_in) left_out.insert(day);
        return is_in;
      },
      statistics);
  if (!left_out.empty()) {
    diagnostics.note(Message(diag::days_left_out, "left out {} outside the window that ends on {}",
                             plural(left_out.size(), "day"), spell(as_of.value_or(first_day))));
  }
  if (!newest && statistics.manifest.merged > 0 && (ageing.half_life || ageing.window || ageing.as_of))
    diagnostics.warn(Message(diag::no_days, "no input has a day, so all of them count in full"));
  return newest ? as_of : std::nullopt;
}

std::shared_ptr<Mergers> blend(Cohorts& cohorts, const Ageing& ageing, std::optional<Day> as_of,
                               const Report* current, Statistics& statistics, Diagnostics& diagnostics) {
  Blender blender(cohorts, current, statistics, diagnostics);
  std::shared_ptr<Mergers> result = blender.blend_rest(as_of ? blender.blend_days(ageing, *as_of) : nullptr);
  blender.report_pruning();
  return diagnostics.has_errors() ? nullptr : result;
}

}  // namespace profuse
