#include <charconv>
#include <cstring>

#include "formats/common/text.h"
#include "formats/instr/summary.h"
#include "formats/instr/text.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"
#include "stages/common/parallel.h"
#include "stages/inspect/demangle.h"

namespace profuse::cli {
namespace {

using instr::PackedRecord;
using instr::SiteValue;

// Appends to a string with no check for room, which the constructor has made.
class Appender {
 public:
  static constexpr size_t longest_number = 20;

  Appender(std::string& out, size_t most) : out_(&out) {
    out.resize(out.size() + most);
    next_ = &out[out.size() - most];
  }
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  Appender(Appender&&) = delete;
  Appender& operator=(Appender&&) = delete;
  ~Appender() { out_->resize(static_cast<size_t>(next_ - out_->data())); }

  Appender& text(std::string_view text) {
    char* const start = std::exchange(next_, next_ + text.size());
    std::memcpy(start, text.data(), text.size());
    return *this;
  }
  Appender& number(u64 number) {
    next_ = std::to_chars(next_, next_ + longest_number, number).ptr;
    return *this;
  }
  void take_back(size_t size) { next_ -= size; }
  // Always sixteen digits.
  Appender& hex(u64 number) {
    static constexpr auto pairs = [] {
      std::array<char, 512> digits{};
      for (size_t i = 0; i < digits.size(); ++i)
        digits[i] = "0123456789abcdef"[i % 2 == 0 ? i / 32 : i / 2 % 16];
      return digits;
    }();
#pragma GCC unroll 8
    for (int shift = 56; shift >= 0; shift -= 8) text({&pairs[2 * ((number >> shift) % 256)], 2});
    return *this;
  }

 private:
  std::string* out_;
  char* next_;
};

struct KindLabels {
  instr::ValueKind kind;
  bool ListingOptions::* is_wanted;
  const char* sites;
  const char* results;
  const char* statistics;
};

constexpr std::array<KindLabels, instr::value_kinds> kind_labels = {{
    {instr::indirect_call, &ListingOptions::call_targets, "Indirect Call Site Count",
     "Indirect Target Results", "indirect call sites"},
    {instr::vtable, &ListingOptions::vtables, "Number of instrumented vtables", "VTable Results", "vtable"},
    {instr::memory_size, &ListingOptions::memory_sizes, "Number of Memory Intrinsics Calls",
     "Memory Intrinsic Size Results", "memory intrinsic calls sizes"},
}};

// Calls visit(values) for each site of this kind that has any.
template <class Visit>
void for_each_used_site(const PackedRecord& record, instr::ValueKind kind, const Visit& visit) {
  const auto is_same_site = [](const SiteValue& a, const SiteValue& b) { return a.site == b.site; };
  for_each_run(record.values, is_same_site, [&](std::span<const SiteValue> values) {
    if (values.front().site.kind == kind) visit(values);
  });
}

// What the lines after the records say.
struct RecordTotals {
  void add(const RecordTotals& other) {
    summary.add(other.summary);
    first_shown = std::min(first_shown, other.first_shown);
    shown += other.shown;
    below_cutoff += other.below_cutoff;
    hottest.insert(hottest.end(), other.hottest.begin(), other.hottest.end());
    for (size_t kind = 0; kind < instr::value_kinds; ++kind) {
      sites[kind] += other.sites[kind];
      for (const auto& [values, count] : other.sites_by_values[kind]) sites_by_values[kind][values] += count;
    }
  }
  void keep_hottest(u64 count) {
    std::ranges::sort(hottest);
    hottest.resize(std::min<u64>(hottest.size(), count));
  }

  instr::Summary summary;
  size_t first_shown = saturated;
  u64 shown = 0;
  u64 below_cutoff = 0;
  // The complement of a record's largest count and its index, so that ties keep their order.
  std::vector<std::pair<u64, size_t>> hottest;
  // Of the records that are shown.
  std::array<u64, instr::value_kinds> sites{};
  std::array<std::map<u64, u64>, instr::value_kinds> sites_by_values;
};

class CounterLister {
 public:
  CounterLister(const instr::Description& profile, bool of_context_sensitive, const InspectOptions& functions,
                const ListingOptions& options)
      : profile_(&profile),
        of_context_sensitive_(of_context_sensitive),
        functions_(&functions),
        options_(&options) {
    if (options.as_text_profile || options.call_targets || options.vtables || options.traces)
      directory_ = profile.directory();
    constexpr size_t batch = 16'384;
    std::vector<RecordTotals> parts(profile.records.size() / batch + 1);
    parallel_for_batches(profile.records.size(), batch, [&](size_t first, size_t last) {
      for (size_t i = first; i < last; ++i) count_record(i, parts[first / batch]);
      parts[first / batch].keep_hottest(ranked());
    });
    for (const RecordTotals& part : parts) totals_.add(part);
    totals_.keep_hottest(ranked());
  }

  [[nodiscard]] std::string head() const {
    if (options_->as_text_profile) return profile_->is_ir() ? ":ir\n" : "";
    if (!options_->lists_below_cutoff) return "";
    return fmt::format("The list of functions with the maximum counter less than {}:\n",
                       options_->value_cutoff);
  }

  void put_record(std::string& out, size_t index) const {
    const PackedRecord record = profile_->records[index];
    switch (treatment_of(record)) {
      case Treatment::as_text: instr::write_text_record(out, record, directory_); break;
      case Treatment::covered: put_name(out, record.name) += '\n'; break;
      case Treatment::below_cutoff:
        if (options_->lists_below_cutoff) put_below_cutoff(out, record);
        break;
      case Treatment::shown:
        if (index == totals_.first_shown) out += "Counters:\n";
        put_details(out, record);
        break;
      case Treatment::counted:
      case Treatment::left_out: break;
    }
  }

  [[nodiscard]] std::string tail() const {
    std::string out;
    if (options_->as_text_profile || options_->covered) return out;
    put_totals(out);
    if (functions_->hottest > 0) {
      put(out, "Top {} functions with the largest internal block counts: \n", functions_->hottest);
      for (const auto& [complement, i] :
           std::span(totals_.hottest).first(std::min<u64>(totals_.hottest.size(), functions_->hottest)))
        put(put_name(out += "  ", profile_->records[i].name), ", max count = {}\n", ~complement);
    }
    if (options_->hot_functions) put_hot_functions(out);
    for (const KindLabels& labels : kind_labels) {
      if (totals_.shown > 0 && options_->*labels.is_wanted) put_statistics(out, labels);
    }
    if (options_->detailed_summary) put_cutoffs(out, cutoffs(), totals_.summary.counts.size());
    const bool is_indexed = profile_->version > 0 && !profile_->is_raw;
    if (options_->binary_ids && (is_indexed || !profile_->binary_ids.empty())) {
      out += "Binary IDs: \n";
      for (const std::string& id : profile_->binary_ids) out += to_hex(id) + '\n';
    }
    if (options_->version) put(out, "Profile version: {}\n", profile_->version);
    if (options_->traces) put_traces(out);
    return out;
  }

 private:
  enum class Treatment : u8 { left_out, as_text, covered, below_cutoff, counted, shown };

  // How many of the hottest records are needed.
  [[nodiscard]] u64 ranked() const { return options_->hot_functions ? saturated : functions_->hottest; }

  [[nodiscard]] std::vector<Cutoff> cutoffs() const {
    const std::vector<u32>& chosen = options_->summary_cutoffs;
    return totals_.summary.counts.cutoffs(chosen.empty() ? std::span<const u32>(stored_shares) : chosen);
  }

  [[nodiscard]] Treatment treatment_of(const PackedRecord& record) const {
    if (!profile_->is_in_part(record, of_context_sensitive_)) return Treatment::left_out;
    const bool is_chosen = functions_->details(record.name);
    if (options_->as_text_profile && is_chosen) return Treatment::as_text;
    if (options_->covered) return record.has_run ? Treatment::covered : Treatment::left_out;
    if (record.is_pseudo()) return is_chosen ? Treatment::shown : Treatment::left_out;
    if (options_->value_cutoff > 0 && std::ranges::max(record.counts) < options_->value_cutoff)
      return Treatment::below_cutoff;
    return is_chosen && !options_->lists_below_cutoff ? Treatment::shown : Treatment::counted;
  }

  void count_record(size_t index, RecordTotals& totals) const {
    const PackedRecord record = profile_->records[index];
    const Treatment treatment = treatment_of(record);
    if (treatment == Treatment::shown && totals.shown++ == 0) totals.first_shown = index;
    if (treatment < Treatment::below_cutoff || record.is_pseudo()) return;
    if (record.has_run) {
      totals.summary.add_function(record.counts);
    } else {
      totals.summary.add_idle_function(record.counts.size());
    }
    if (treatment == Treatment::below_cutoff) {
      ++totals.below_cutoff;
    } else if (ranked() > 0 && !options_->lists_below_cutoff) {
      totals.hottest.emplace_back(~std::ranges::max(record.counts), index);
    }
    for (const KindLabels& labels : kind_labels) {
      if (treatment != Treatment::shown || !shows(labels, record)) continue;
      totals.sites[labels.kind] += record.sites[labels.kind];
      for_each_used_site(record, labels.kind,
                         [&](auto values) { ++totals.sites_by_values[labels.kind][values.size()]; });
    }
  }

  [[nodiscard]] bool shows(const KindLabels& labels, const PackedRecord& record) const {
    return options_->*labels.is_wanted &&
           (labels.kind != instr::memory_size || record.sites[instr::memory_size] > 0);
  }

  std::string& put_name(std::string& out, std::string_view name) const {
    return functions_->demangles ? out += demangled(name) : out += name;
  }

  void put_below_cutoff(std::string& out, const PackedRecord& record) const {
    u64 sum = 0;
    for (const u64 count : record.counts) add_to(sum, count);
    put(put_name(out += "  ", record.name), ": (Max = {} Sum = {})\n", std::ranges::max(record.counts), sum);
  }

  void put_details(std::string& out, const PackedRecord& record) const {
    if (functions_->demangles) {
      put_usual_lines(out, demangled(record.name), record);
    } else {
      put_usual_lines(out, record.name, record);
    }
    for (const KindLabels& labels : kind_labels) {
      if (shows(labels, record) && !record.is_pseudo()) put_values(out, record, labels);
    }
  }

  // A giant program has millions of records, so these are not made with format strings.
  void put_usual_lines(std::string& out, std::string_view name, const PackedRecord& record) const {
    constexpr size_t room_for_labels = 320;
    Appender lines(out,
                   name.size() + room_for_labels + record.counts.size() * (Appender::longest_number + 2));
    lines.text("  ").text(name).text(":\n    Hash: 0x").hex(record.hash);
    lines.text("\n    Counters: ").number(record.counts.size());
    if (record.is_pseudo()) {
      lines.text(record.counts.front() == instr::pseudo_hot ? "    <PseudoHot>\n" : "    <PseudoWarm>\n");
      return;
    }
    if (!profile_->is_ir()) lines.text("\n    Function count: ").number(record.counts.front());
    lines.text("\n");
    for (const KindLabels& labels : kind_labels) {
      if (shows(labels, record))
        lines.text("    ").text(labels.sites).text(": ").number(record.sites[labels.kind]).text("\n");
    }
    if (options_->counts) put_counts(lines, record.counts.subspan(profile_->is_ir() ? 0 : 1), record.has_run);
  }

  static void put_counts(Appender& lines, std::span<const u64> counts, bool has_run) {
    constexpr std::string_view zeros = "0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0";
    const size_t size_of_zeros = counts.empty() ? 0 : 3 * counts.size() - 2;
    lines.text("    Block counts: [");
    if (!has_run && size_of_zeros <= zeros.size()) {
      lines.text(zeros).take_back(zeros.size() - size_of_zeros);
    } else {
      for (size_t i = 0; i < counts.size(); ++i) (i > 0 ? lines.text(", ") : lines).number(counts[i]);
    }
    lines.text("]\n");
  }

  void put_values(std::string& out, const PackedRecord& record, const KindLabels& labels) const {
    put(out, "    {}:\n", labels.results);
    for_each_used_site(record, labels.kind, [&](std::span<const SiteValue> values) {
      u64 total = 0;
      for (const SiteValue& value : values) add_to(total, value.count);
      for (const SiteValue& value : values) {
        put(out, "\t[ {:2}, ", value.site.index);
        if (labels.kind == instr::memory_size) {
          put(out, "{:4}", static_cast<i64>(value.value));
        } else {
          put_name(out, directory_.name_of(value.value));
        }
        put(out, ", {:10} ] ({:.2f}%)\n", value.count, percent(value.count, total));
      }
    });
  }

  void put_totals(std::string& out) const {
    const auto bit = [&](u64 flag) { return (profile_->flags & flag) != 0 ? 1 : 0; };
    put(out, "Instrumentation level: {}", profile_->is_ir() ? "IR" : "Front-end");
    if (profile_->is_ir())
      put(out, "  entry_first = {}  instrument_loop_entries = {}", bit(instr::flag::entry_first),
          bit(instr::flag::loop_entries));
    out += '\n';
    if (functions_->all_functions || !functions_->function.empty())
      put(out, "Functions shown: {}\n", totals_.shown);
    const instr::Summary& summary = totals_.summary;
    put_summary(out, {summary.functions, summary.largest_first, summary.largest_other, summary.counts.size(),
                      narrow(summary.counts.total())});
    if (options_->value_cutoff == 0) return;
    put(out,
        "Number of functions with maximum count (< {0}): {1}\nNumber of functions with maximum count (>= "
        "{0}): {2}\n",
        options_->value_cutoff, totals_.below_cutoff, summary.functions - totals_.below_cutoff);
  }

  void put_hot_functions(std::string& out) const {
    const u64 threshold = options_->thresholds.hot(cutoffs());
    put(out, "# Hot count threshold: {}\n", threshold);
    for (const auto& [complement, i] : totals_.hottest) {
      if (~complement >= threshold) put_name(out, profile_->records[i].name) += '\n';
    }
  }

  void put_statistics(std::string& out, const KindLabels& labels) const {
    u64 used = 0;
    u64 values = 0;
    for (const auto& [at_site, sites] : totals_.sites_by_values[labels.kind]) {
      used += sites;
      values += at_site * sites;
    }
    put(out, "Statistics for {} profile:\n  Total number of sites: {}\n", labels.statistics,
        totals_.sites[labels.kind]);
    put(out, "  Total number of sites with values: {}\n  Total number of profiled values: {}\n", used,
        values);
    out += "  Value sites histogram:\n\tNumTargets, SiteCount\n";
    for (const auto& [at_site, sites] : totals_.sites_by_values[labels.kind])
      put(out, "\t{}, {}\n", at_site, sites);
  }

  void put_traces(std::string& out) const {
    const instr::Traces& traces = profile_->traces;
    put(out, "Temporal Profile Traces (samples={} seen={}):\n", traces.sample.size(), traces.stream_size);
    for (u64 number = 0; const instr::Trace& trace : traces.sample) {
      put(out, "  Temporal Profile Trace {} (weight={} count={}):\n", number++, trace.weight,
          trace.functions.size());
      for (const u64 function : trace.functions)
        put_name(out += "    ", directory_.name_of(function)) += '\n';
    }
  }

  const instr::Description* profile_;
  bool of_context_sensitive_;
  const InspectOptions* functions_;
  const ListingOptions* options_;
  instr::Directory directory_;
  RecordTotals totals_;
};

}  // namespace

LazyPieces list_counters(const instr::Description& profile, bool of_context_sensitive,
                         const InspectOptions& functions, const ListingOptions& options) {
  constexpr size_t records_in_a_piece = 1024;
  const auto lister =
      std::make_shared<const CounterLister>(profile, of_context_sensitive, functions, options);
  return framed(lister->head(),
                in_batches(profile.records.size(), records_in_a_piece,
                           [lister](std::string& out, size_t i) { lister->put_record(out, i); }),
                lister->tail());
}

}  // namespace profuse::cli
