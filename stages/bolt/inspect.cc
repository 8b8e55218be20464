#include "stages/bolt/inspect.h"

#include <map>

namespace profuse::bolt {

Inspection inspect(const MergedFdata& merged, const InspectOptions& options) {
  std::map<std::string_view, std::pair<FunctionDigest, std::set<std::string>>> functions;
  u64 lines = 0;
  u64 mispredicted = 0;
  for (const std::vector<FdataRecord>& part : merged.parts) {
    for (const auto& [from, to, counts] : part) {
      auto& [digest, text] = functions[from.name->text];
      digest.add(absl::HashOf(from.type, from.offset, to.type, to.name->text, to.offset), counts.count,
                 options);
      ++lines;
      add_to(mispredicted, counts.mispredicted);
      if (!options.details(from.name->text)) continue;
      std::string line;
      write_fdata_line(line, {from.name->text, from.offset, from.type}, {to.name->text, to.offset, to.type},
                       counts, merged.headers.mode);
      text.insert(line);
    }
  }
  Inspection inspection{merged.headers.mode == Mode::branches ? "branches by address" : "samples by address"};
  inspection.totals = {{"Lines", lines}, {"Mispredictions", mispredicted}};
  for (auto& [name, function] : functions) {
    function.first.name = name;
    for (const std::string& line : function.second) function.first.detail += line;
    inspection.functions.push_back(std::move(function.first));
  }
  return inspection;
}

Inspection inspect(const MergedYaml& merged, const InspectOptions& options) {
  Inspection inspection{merged.headers.agreed.has_samples ? "samples by basic block"
                                                          : "branches by basic block"};
  const YamlWriter writer(merged.headers.some_probe_table);
  u64 entries = 0;
  for (Function function : merged.functions) {
    FunctionDigest& digest = inspection.functions.emplace_back(FunctionDigest{function.name});
    digest.version = absl::HashOf(function.hash, function.block_count);
    for (const Block& block : function.blocks) {
      const u64 place = absl::HashOf(function.hash, block.id);
      digest.add(place, block.events, options);
      for (const Successor& successor : block.successors)
        digest.add(absl::HashOf(place, successor.block), successor.count, options);
      for (const Call& call : block.calls)
        digest.add(absl::HashOf(place, call.offset, call.callee), call.count, options);
    }
    add_to(entries, function.executions);
    function.inline_tree.clear();  // its numbers mean nothing without the table
    if (options.details(function.name)) digest.detail = writer.functions({&function, 1});
  }
  inspection.totals = {{"Function entries", entries}};
  return inspection;
}

}  // namespace profuse::bolt
