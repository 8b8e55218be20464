#include "pipeline/cli/drop_in/listing.h"

#include "formats/common/text.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::cli {
namespace {

void add_cutoffs(Text list, std::vector<u32>& cutoffs) {
  for (const std::string_view text : split(list, ","))
    cutoffs.push_back(static_cast<u32>(parse_in_range(std::string(text), 0, million)));
  std::ranges::sort(cutoffs);
}

// Returns a function that declares a flag in this group. Giving the flag also asks for the listing alone.
auto flags_of(OptionGroup& group, bool& is_alone) {
  return [&group, &is_alone](const char* name, bool& target, const char* help) {
    const auto take = [&target, &is_alone](bool is_set) {
      target = is_set;
      is_alone = true;
    };
    group.flag(name, take, help);
  };
}

void declare_counter_options(OptionTable& table, ListingOptions& listing) {
  table.family = instr::family_name;
  OptionGroup group = table.group("Instrumentation profiles, as llvm-profdata prints them", ActsOn::job);
  const auto add = flags_of(group, listing.is_alone_for_counters);
  add("counts", listing.counts, "list each function's counts");
  add("ic-targets", listing.call_targets, "list the targets of indirect calls");
  add("memop-sizes", listing.memory_sizes, "list the sizes given to memcpy and its like");
  add("show-vtables", listing.vtables, "list the vtables of virtual calls");
  add("binary-ids", listing.binary_ids, "list the build ids");
  add("detailed-summary", listing.detailed_summary, "list the counts that make up each share of the total");
  group.repeatable(
      "detailed-summary-cutoffs", "N,...", [&](Text list) { add_cutoffs(list, listing.summary_cutoffs); },
      "the shares of the detailed summary, in millionths");
  add("profile-version", listing.version, "print the format's version");
  add("temporal-profile-traces", listing.traces, "list the temporal traces");
  add("covered", listing.covered, "list only the names of the functions that ran");
  add("text", listing.as_text_profile, "print only the chosen functions, as a text profile");
  group.value(
      "value-cutoff", "N",
      [&](Text text) {
        listing.value_cutoff = parse_in_range(text, 0, saturated);
        listing.is_alone_for_counters = true;
      },
      "leave out the functions whose largest counter is below N");
  add("list-below-cutoff", listing.lists_below_cutoff, "list only the functions below the value cutoff");
  add("hot-func-list", listing.hot_functions, "list the hot functions, of samples too");
  declare_hot_threshold(group, listing.thresholds);
}

void declare_sample_options(OptionTable& table, ListingOptions& listing) {
  table.family = sample::family_name;
  OptionGroup group = table.group("Sample profiles, as llvm-profdata prints them", ActsOn::job);
  const auto add = flags_of(group, listing.is_alone_for_samples);
  add("hot-func-list", listing.hot_functions, "");
  declare_hot_threshold(group, listing.thresholds);
  add("show-prof-sym-list", listing.symbol_list, "list the functions, and then the symbol list");
  add("show-sec-info-only", listing.sections_only, "list only the sections of an extbinary file");
}

LazyPieces listing_of_samples(const sample::Description& samples, const InspectOptions& functions,
                              const ListingOptions& listing) {
  if (!listing.sections_only) return list_samples(samples, functions, listing);
  if (!samples.outline.sections.empty()) return one_piece(list_sections(samples.outline.sections));
  print_warning(Message(diag::option_ignored, "only a single extbinary file has sections to show")
                    .in_part("--show-sec-info-only"));
  return {};
}

}  // namespace

void declare_listing_options(OptionTable& table, ListingOptions& listing) {
  declare_counter_options(table, listing);
  declare_sample_options(table, listing);
  table.family = {};
}

void ask_for_listing(const ListingOptions& listing, MergeOptions& options) {
  instr::ShowOptions& counters = options.of<instr::Options>().show;
  counters.contents =
      listing.is_alone_for_counters || counters.of_heap ? Contents::description : Contents::both;
  options.of<sample::Options>().contents =
      listing.is_alone_for_samples ? Contents::description : Contents::digests;
}

bool is_of_counters(const Inspection& inspection) {
  return inspection.described_as<instr::Description>() != nullptr;
}

std::string_view text_family_of(const ListingOptions& listing) {
  return listing.as_text_profile ? instr::family_name : "";
}

bool has_own_text_too(const Inspection& inspection, const MergeOptions& options) {
  return is_of_counters(inspection) && options.of<instr::Options>().show.contents == Contents::both;
}

LazyPieces listing_of(const Inspection& inspection, const MergeOptions& options,
                      const ListingOptions& listing) {
  if (const auto* samples = inspection.described_as<sample::Description>())
    return listing_of_samples(*samples, options.inspect, listing);
  if (const auto* heap = inspection.described_as<memprof::Description>())
    return one_piece(list_heap(*heap, listing));
  return list_counters(*inspection.described_as<instr::Description>(),
                       options.of<instr::Options>().show.of_context_sensitive, options.inspect, listing);
}

}  // namespace profuse::cli
