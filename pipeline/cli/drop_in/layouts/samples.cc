#include "formats/sample/text.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"
#include "stages/inspect/demangle.h"
#include "stages/sample/summary.h"

namespace profuse::cli {
namespace {

using sample::Body;
using sample::Count;
using sample::Function;

class SampleLister {
 public:
  explicit SampleLister(const InspectOptions& options) : demangles_(options.demangles) {}

  [[nodiscard]] std::string name_of(const Function& function) const {
    return function.callers.empty() ? spell(*function.symbol) : sample::text::spell_context(function);
  }

  void put_function(std::string& out, const Function& function) const {
    put(out, "Function: {}: ", name_of(function));
    put_body(out, function, function.head.value, 0);
  }

 private:
  [[nodiscard]] std::string spell(const sample::Symbol& symbol) const {
    return demangles_ && !symbol.is_hashed() ? demangled(symbol.name) : sample::text::spell(symbol);
  }

  static std::string& start_line(std::string& out, size_t indent, sample::Location location) {
    sample::text::write_location(out.append(indent, ' '), location);
    return out += ": ";
  }

  void put_vtables(std::string& out, size_t indent, std::span<const Count> vtables) const {
    if (vtables.empty()) return;
    start_line(out, indent, vtables.front().location) += "vtables: ";
    for (const Count& vtable : vtables) put(out, "{}:{} ", spell(*vtable.symbol), vtable.sum.value);
    out += '\n';
  }

  void put_positions(std::string& out, const Body& body, size_t indent) const {
    for_each_site(body, [&](const sample::Site& site) {
      if (site.position == nullptr) return;
      put(start_line(out, indent, site.position->location), "{}", site.position->sum.value);
      if (!site.targets.empty()) out += ", calls:";
      for (const Count& target : site.targets) put(out, " {}:{}", spell(*target.symbol), target.sum.value);
      put_vtables(out += '\n', indent, site.vtables);
    });
  }

  void put_callees(std::string& out, const Body& body, size_t indent) const {
    const auto is_same_site = [](const Body& a, const Body& b) { return a.call_site == b.call_site; };
    for_each_run(std::span(body.callees), is_same_site, [&](std::span<const Body> callees) {
      for (const Body& callee : callees) {
        put(start_line(out, indent, callee.call_site), "inlined callee: {}: ", spell(*callee.symbol));
        put_body(out, callee, 0, indent + 2);
      }
      const auto place_of = [](const Count& count) { return std::pair(count.location, count.kind); };
      put_vtables(out, indent,
                  std::ranges::equal_range(
                      body.counts, std::pair(callees.front().call_site, sample::Kind::vtable), {}, place_of));
    });
  }

  void put_body(std::string& out, const Body& body, u64 head, size_t indent) const {
    const auto line = [&](std::string_view text) { (out.append(indent, ' ') += text) += '\n'; };
    const auto positions = std::ranges::count(body.counts, sample::Kind::position, &Count::kind);
    if (body.checksum != 0) put(out, "CFG checksum {}\n", body.checksum);
    put(out, "{}, {}, {} sampled lines\n", body.total.value, head, positions);
    if (positions == 0) {
      line("No samples collected in the function's body");
    } else {
      line("Samples collected in the function's body {");
      put_positions(out, body, indent + 2);
      line("}");
    }
    if (body.callees.empty()) {
      line("No inlined callsites in this function");
    } else {
      line("Samples collected in inlined callsites {");
      put_callees(out, body, indent + 2);
      line("}");
    }
  }

  bool demangles_;
};

// A name that the profile does not have is listed as an empty function with no name.
std::string list_function(const sample::Profile& profile, const SampleLister& lister, std::string_view name) {
  const sample::Symbol hashed{.hash = md5_hash(name)};
  const auto found = std::ranges::find_if(profile.functions, [&](const Function& function) {
    return (profile.traits & sample::trait::contexts) == 0 &&
           (*function.symbol == hashed || sample::text::spell(*function.symbol) == name);
  });
  const sample::Symbol nameless;
  const Function empty{{.symbol = &nameless}};
  std::string out;
  lister.put_function(out, found != profile.functions.end() ? *found : empty);
  return out;
}

void put_hot_functions(std::string& out, const sample::Profile& profile, const SampleLister& lister,
                       u64 threshold, u64 max_rows) {
  std::vector<std::pair<const Function*, u64>> hot;  // each with its largest position
  u64 total = 0;
  u64 hot_total = 0;
  for (const Function& function : profile.functions) {
    add_to(total, function.total.value);
    const u64 largest = sample::stats_of(function).largest;
    if (largest < threshold) continue;
    add_to(hot_total, function.total.value);
    hot.emplace_back(&function, largest);
  }
  put(out, "{} out of {} functions with profile ({:.2f}%) are considered hot functions (max sample >= {}).\n",
      hot.size(), profile.functions.size(), percent(hot.size(), profile.functions.size()), threshold);
  put(out, "{} out of {} profile counts ({:.2f}%) are from hot functions.\n", hot_total, total,
      percent(hot_total, total));
  constexpr std::array<size_t, 4> columns = {0, 24, 42, 58};
  put_row(out, columns, {"", "Total sample (%)", "Max sample", "Entry sample", "Function name"});
  if (max_rows > 0 && max_rows < hot.size()) hot.resize(max_rows);
  for (const auto& [function, largest] : hot) {
    put_row(out, columns,
            {"", fmt::format("{} ({:.2f}%)", function->total.value, percent(function->total.value, total)),
             std::to_string(largest), std::to_string(sample::estimate_entries(*function, profile.traits)),
             lister.name_of(*function)});
  }
}

std::string list_after_functions(const sample::Description& samples, const InspectOptions& functions,
                                 const ListingOptions& options) {
  std::string out;
  if (options.symbol_list) {
    out += "======== Dump profile symbol list ========\n";
    for (const std::string& name : samples.profile.symbol_list) out += name + '\n';
  }
  const bool lists_hot_functions = options.hot_functions || functions.hottest > 0;
  if (!options.detailed_summary && !lists_hot_functions) return out;
  const sample::Summary summary = samples.summary();
  if (options.detailed_summary) {
    put_summary(out, {summary.functions, summary.largest_head, 0, summary.counts, summary.total});
    put_cutoffs(out, summary.cutoffs, summary.counts);
  }
  if (lists_hot_functions)
    put_hot_functions(out, samples.profile, SampleLister(functions), options.thresholds.hot(summary.cutoffs),
                      functions.hottest);
  return out;
}

}  // namespace

LazyPieces list_samples(const sample::Description& samples, const InspectOptions& functions,
                        const ListingOptions& options) {
  constexpr size_t functions_in_a_piece = 64;
  const SampleLister lister(functions);
  const sample::Profile& profile = samples.profile;
  std::string tail = list_after_functions(samples, functions, options);
  if (options.as_json) return framed("", list_samples_as_json(profile), std::move(tail));
  if (!functions.all_functions && !functions.function.empty())
    return framed(list_function(profile, lister, functions.function), {}, std::move(tail));
  const auto put_function = [lister, &profile](std::string& out, size_t i) {
    lister.put_function(out, profile.functions[i]);
  };
  return framed("", in_batches(profile.functions.size(), functions_in_a_piece, put_function),
                std::move(tail));
}

}  // namespace profuse::cli
