#include "stages/instr/inspect/description.h"

#include <iterator>

namespace profuse::instr {

void Description::add(Description more) {
  flags |= more.flags;
  version = std::max(version, more.version);
  is_raw |= more.is_raw;
  records.add(std::move(more.records));
  for (std::string& id : more.binary_ids) {
    if (std::ranges::find(binary_ids, id) == binary_ids.end()) binary_ids.push_back(std::move(id));
  }
  other_names.merge(more.other_names);
  add_to(traces.stream_size, more.traces.stream_size);
  std::ranges::move(more.traces.sample, std::back_inserter(traces.sample));
  std::ranges::move(more.owners, std::back_inserter(owners));
}

Directory Description::directory() const {
  Directory directory;
  auto& names = directory.names;
  for (const SiteValue& value : records.values()) {
    if (value.site.kind != memory_size) names.try_emplace(value.value);
  }
  for (const Trace& trace : traces.sample) {
    for (const u64 function : trace.functions) names.try_emplace(function);
  }
  for (size_t i = 0; i < records.size(); ++i) {
    if (const auto found = names.find(records.name_hash(i)); found != names.end())
      found->second = records[i].name;
  }
  for (const std::string_view name : other_names) names[md5_hash(name)] = name;
  return directory;
}

}  // namespace profuse::instr
