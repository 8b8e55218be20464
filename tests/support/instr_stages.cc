#include "tests/support/instr_stages.h"

#include "stages/instr/options.h"

namespace profuse::testing {

InstrMerge::InstrMerge(const std::vector<Weighted>& files, MergeOptions options)
    : options_(std::move(options)), family_({&options_}) {
  Diagnostics diagnostics;
  std::array locals = {family_.make_local(), family_.make_local()};
  for (InputIndex input = 0; input < files.size(); ++input) {
    instr::Stages::Local& local = locals.at(input % locals.size());
    FileFacts facts;
    instr::Stages::File file = family_.decode(local, {files[input].bytes}, facts);
    instr::Stages::normalise(local, file, facts);
    instr::Stages::accumulate(local, file, files[input].weight, input);
    for (const Message& warning : facts.warnings) diagnostics.warn(warning, input);
  }
  const std::array all = {&locals.front(), &locals.back()};
  flush_all<instr::Stages::Local>(all);
  instr::Stages::Merged merged = family_.shard_merge(all);
  result = instr::finalise(std::move(merged.counts), std::move(merged.heap),
                           options_.of<instr::Options>().emit, diagnostics);
  said = all_said(diagnostics.groups());
}

std::vector<const instr::Record*> InstrMerge::records() const {
  std::vector<const instr::Record*> all;
  for (const std::vector<instr::Record>& part : result.profile.parts) {
    for (const instr::Record& record : part) all.push_back(&record);
  }
  return all;
}

const instr::Record& InstrMerge::operator[](std::string_view name) const {
  std::vector<const instr::Record*> found = records();
  std::erase_if(found, [&](const instr::Record* record) { return record->name->text != name; });
  if (found.size() != 1) throw Error(diag::internal_error, "{} records are named {}", found.size(), name);
  return *found.front();
}

Values values_at(const instr::Record& record, instr::ValueKind kind, u16 site) {
  Values values;
  for (const instr::SiteValue& value : record.values) {
    if (value.site == instr::Site{kind, site}) values.emplace_back(value.value, value.count);
  }
  return values;
}

}  // namespace profuse::testing
