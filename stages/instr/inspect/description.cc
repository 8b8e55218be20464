#include "stages/instr/inspect/description.h"

#include <iterator>

#include "stages/common/parallel.h"

namespace profuse::instr {

void Description::add(Description more) {
  flags |= more.flags;
  version = std::max(version, more.version);
  is_raw |= more.is_raw;
  records.add(std::move(more.records));
  std::ranges::move(more.binary_ids, std::back_inserter(binary_ids));
  other_names.merge(more.other_names);
  add_to(traces.stream_size, more.traces.stream_size);
  std::ranges::move(more.traces.sample, std::back_inserter(traces.sample));
  std::ranges::move(more.owners, std::back_inserter(owners));
}

Directory Description::directory() const {
  Directory directory;
  auto& names = directory.names;
  const std::span<const RecordBatch> batches = records.batches();
  for (const RecordBatch& batch : batches) {
    for (const SiteValue& value : batch.values()) {
      if (value.site.kind != memory_size) names.try_emplace(value.value);
    }
  }
  for (const Trace& trace : traces.sample) {
    for (const u64 function : trace.functions) names.try_emplace(function);
  }
  std::vector<std::vector<StoredRecord>> wanted(batches.size());
  parallel_for(batches.size(), [&](size_t batch) {
    for (size_t i = 0; i < batches[batch].size(); ++i) {
      if (names.contains(batches[batch][i].name_hash)) wanted[batch].push_back(batches[batch][i]);
    }
  });
  for (const std::vector<StoredRecord>& batch : wanted) {
    for (const StoredRecord& record : batch) names[record.name_hash] = record.name;
  }
  for (const std::string_view name : other_names) names[md5_hash(name)] = name;
  return directory;
}

}  // namespace profuse::instr
