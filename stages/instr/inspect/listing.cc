// Scripts parse what llvm-profdata's `show` prints, so the labels and the spacing here are its own.
#include <iterator>

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/instr/summary.h"
#include "stages/inspect/demangle.h"
#include "stages/instr/inspect.h"

namespace profuse::instr {
namespace {

struct KindLabels {
  ValueKind kind;
  bool ListingOptions::* is_wanted;
  const char* sites;
  const char* results;
  const char* statistics;
};

constexpr std::array<KindLabels, value_kinds> kinds = {{
    {indirect_call, &ListingOptions::call_targets, "Indirect Call Site Count", "Indirect Target Results",
     "indirect call sites"},
    {vtable, &ListingOptions::vtables, "Number of instrumented vtables", "VTable Results", "vtable"},
    {memory_size, &ListingOptions::memory_sizes, "Number of Memory Intrinsics Calls",
     "Memory Intrinsic Size Results", "memory intrinsic calls sizes"},
}};

class Lister {
 public:
  Lister(const AsStored& stored, const Provenance& inputs, const ShowRequest& options)
      : inputs_(&inputs), options_(&options) {
    for (const auto& [input, records] : stored.records) {
      for (const Record& record : records) {
        names_.emplace(record.name->hash, record.name->text);
        if (!is_ir() || is_context_sensitive(record.hash) == options.show.of_context_sensitive)
          records_.push_back(&record);
      }
    }
    for (const std::string& name : stored.targets) names_.emplace(md5_hash(name), name);
    for (const std::string& name : inputs.vtable_names) names_.emplace(md5_hash(name), name);
  }

  std::string list() {
    const ListingOptions& wanted = options_->show.listing;
    for (const Record* record : records_) {
      summary_.add(*record);
      if (wanted.covered && std::ranges::max(record->counts) > 0) print("{}\n", name_of(*record));
      if (!wanted.covered && options_->details(record->name->text)) list_record(*record);
    }
    if (wanted.covered) return std::move(out_);
    list_summary();
    if (options_->hottest > 0) list_hottest();
    for (const KindLabels& labels : kinds) {
      if (shown_ > 0 && wanted.*labels.is_wanted) list_statistics(labels);
    }
    if (wanted.detailed_summary) list_cutoffs();
    if (wanted.binary_ids && !inputs_->binary_ids.empty()) {
      print("Binary IDs: \n");
      for (const std::string& id : inputs_->binary_ids) print("{}\n", to_hex(id));
    }
    if (wanted.traces) list_traces();
    return std::move(out_);
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Args>(args)...);
  }

  [[nodiscard]] bool is_ir() const { return (inputs_->flags & flag::ir) != 0; }
  [[nodiscard]] std::string spell(std::string_view name) const {
    return options_->demangles ? demangled(name) : std::string(name);
  }
  [[nodiscard]] std::string name_of(const Record& record) const { return spell(record.name->text); }
  [[nodiscard]] std::string name_of(u64 hash) const {
    return names_.contains(hash) ? spell(names_.at(hash)) : "";
  }

  [[nodiscard]] bool shows(const KindLabels& labels, const Record& record) const {
    return options_->show.listing.*labels.is_wanted &&
           (labels.kind != memory_size || record.sites[memory_size] > 0);
  }

  void list_record(const Record& record) {
    if (shown_++ == 0) print("Counters:\n");
    print("  {}:\n    Hash: {:#018x}\n    Counters: {}", name_of(record), record.hash, record.counts.size());
    if (record.is_pseudo) {
      print("    <Pseudo{}>\n", record.counts.front() == saturated ? "Hot" : "Warm");
      return;
    }
    print("\n");
    if (!is_ir()) print("    Function count: {}\n", record.counts.front());
    for (const KindLabels& labels : kinds) {
      if (shows(labels, record)) print("    {}: {}\n", labels.sites, record.sites[labels.kind]);
    }
    if (options_->show.listing.counts)
      print("    Block counts: [{}]\n", fmt::join(std::span(record.counts).subspan(is_ir() ? 0 : 1), ", "));
    for (const KindLabels& labels : kinds) {
      if (!shows(labels, record)) continue;
      print("    {}:\n", labels.results);
      list_values(record, labels.kind);
    }
  }

  void list_values(const Record& record, ValueKind kind) {
    sites_[kind] += record.sites[kind];
    const auto is_same_site = [](const SiteValue& a, const SiteValue& b) { return a.site == b.site; };
    for_each_run(std::span(record.values), is_same_site, [&](std::span<const SiteValue> values) {
      if (values.front().site.kind != kind) return;
      ++sites_by_values_[kind][values.size()];
      u64 total = 0;
      for (const SiteValue& value : values) add_to(total, value.count);
      for (const SiteValue& value : values) {
        print("\t[ {:2}, {}, {:10} ] ({:.2f}%)\n", value.site.index,
              kind == memory_size ? fmt::format("{:4}", value.value) : name_of(value.value), value.count,
              static_cast<double>(value.count) * 100 / static_cast<double>(std::max<u64>(total, 1)));
      }
    });
  }

  void list_summary() {
    const auto bit = [&](u64 flag) { return (inputs_->flags & flag) != 0 ? 1 : 0; };
    print("Instrumentation level: {}", is_ir() ? "IR" : "Front-end");
    if (is_ir())
      print("  entry_first = {}  instrument_loop_entries = {}", bit(flag::entry_first),
            bit(flag::loop_entries));
    print("\n");
    if (options_->all_functions || !options_->function.empty()) print("Functions shown: {}\n", shown_);
    print("Total functions: {}\nMaximum function count: {}\nMaximum internal block count: {}\n",
          summary_.functions, summary_.largest_first, summary_.largest_other);
    print("Total number of blocks: {}\nTotal count: {}\n", summary_.counts.size(),
          narrow(summary_.counts.total()));
  }

  void list_hottest() {
    std::vector<std::pair<u64, size_t>>
        ranked;  // the complement of the largest count, so that ties keep their order
    for (size_t i = 0; i < records_.size(); ++i) {
      if (!records_[i]->is_pseudo) ranked.emplace_back(~std::ranges::max(records_[i]->counts), i);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min<u64>(ranked.size(), options_->hottest));
    print("Top {} functions with the largest internal block counts: \n", options_->hottest);
    for (const auto& [complement, i] : ranked)
      print("  {}, max count = {}\n", name_of(*records_[i]), ~complement);
  }

  void list_statistics(const KindLabels& labels) {
    u64 used = 0;
    u64 values = 0;
    for (const auto& [at_site, sites] : sites_by_values_[labels.kind]) {
      used += sites;
      values += at_site * sites;
    }
    print("Statistics for {} profile:\n  Total number of sites: {}\n", labels.statistics,
          sites_[labels.kind]);
    print("  Total number of sites with values: {}\n  Total number of profiled values: {}\n", used, values);
    print("  Value sites histogram:\n\tNumTargets, SiteCount\n");
    for (const auto& [at_site, sites] : sites_by_values_[labels.kind]) print("\t{}, {}\n", at_site, sites);
  }

  void list_cutoffs() {
    print("Detailed summary:\n");
    const auto blocks = static_cast<float>(std::max<u64>(summary_.counts.size(), 1));
    for (const Cutoff& cutoff : summary_.counts.cutoffs()) {
      print("{} blocks ({:.2f}%) with count >= {} account for {:.6g}% of the total counts.\n", cutoff.counts,
            100 * static_cast<float>(cutoff.counts) / blocks, cutoff.least,
            static_cast<double>(cutoff.per_million) / 10'000);
    }
  }

  void list_traces() {
    u64 samples = 0;
    for (const auto& [key, copies] : inputs_->traces.copies) samples += copies;
    print("Temporal Profile Traces (samples={} seen={}):\n", samples, inputs_->traces.stream_size);
    for (u64 number = 0; const auto& [key, copies] : inputs_->traces.copies) {
      for (u64 copy = 0; copy < copies; ++copy) {
        print("  Temporal Profile Trace {} (weight={} count={}):\n", number++, key.trace.weight,
              key.trace.functions.size());
        for (const u64 function : key.trace.functions) print("    {}\n", name_of(function));
      }
    }
  }

  const Provenance* inputs_;
  const ShowRequest* options_;
  std::vector<const Record*> records_;
  absl::flat_hash_map<u64, std::string_view> names_;
  std::string out_;
  Summary summary_;
  u64 shown_ = 0;
  std::array<u64, value_kinds> sites_{};
  std::array<std::map<u64, u64>, value_kinds> sites_by_values_;
};

}  // namespace

std::string list_records(const AsStored& stored, const Provenance& inputs, const ShowRequest& options) {
  return Lister(stored, inputs, options).list();
}

}  // namespace profuse::instr
