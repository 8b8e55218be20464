#include "pipeline/cli/drop_in/supplement.h"

#include "pipeline/cli/console.h"
#include "pipeline/graph.h"
#include "stages/instr/options.h"
#include "stages/sample/inspect.h"
#include "stages/sample/options.h"
#include "stages/sample/summary.h"

namespace profuse::diag {
constexpr Diagnostic bad_supplement{"bad-supplement",
                                    "--supplement-instr-with-sample takes a sample profile"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

void add_bodies(const sample::Body& body, u64 entries, u32 depth, std::vector<instr::SampledBody>& bodies) {
  u64 largest = 0;
  for (const sample::Count& count : body.counts) {
    if (count.kind == sample::Kind::position) largest = std::max(largest, count.sum.value);
  }
  bodies.push_back({body.symbol->name_hash(), entries, largest, depth});
  for (const sample::Body& callee : body.callees)
    add_bodies(callee, sample::estimate_entries(callee), depth + 1, bodies);
}

instr::Samples samples_in(const sample::Description& description) {
  const sample::Profile& profile = description.profile;
  instr::Samples samples{{}, description.summary().cutoffs};
  for (const sample::Function& function : profile.functions) {
    add_bodies(function, sample::estimate_entries(function, profile.traits), 0, samples.bodies);
    samples.has_unique_suffixes |= function.symbol->is_hashed()
                                       ? (profile.traits & sample::trait::unique_suffixes) != 0
                                       : function.symbol->name.find(".__uniq.") != std::string_view::npos;
  }
  return samples;
}

}  // namespace

const std::string& supplement_path(const MergeOptions& options) {
  return options.of<instr::Options>().emit.supplement.path;
}

void read_supplement(MergeOptions& options) {
  const std::string& path = supplement_path(options);
  if (path.empty()) return;
  // These options of the other family are for this file.
  std::erase_if(options.given, [](const GivenOption& given) {
    return given.name == "profile-isfs" || given.name == "fs-discriminator-pass" ||
           given.name == "profile-summary-contextless";
  });
  if (options.product != Product::profile) return;

  MergeOptions reading = for_side_job(options, {{path}}, Product::inspection);
  reading.failure_policy = {};
  reading.policy = {};
  reading.only_family = sample::family_name;
  reading.of<sample::Options>().contents = Contents::description;
  const Report report = run_merge(reading);
  if (!report.succeeded) throw Error(diag::bad_supplement, "{}", report.first_error().what());
  print_diagnostics(report, false);
  options.of<instr::Options>().emit.supplement.samples =
      samples_in(*report.inspection.described_as<sample::Description>());
}

}  // namespace profuse::cli
