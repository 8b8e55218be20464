#include "stages/instr/inspect/records.h"

#include <numeric>

#include "formats/common/error.h"
#include "stages/common/parallel.h"

namespace profuse::instr {

void put_in_site_order(std::vector<FunctionValue>& values) {
  const auto place_of = [](const FunctionValue& value) { return std::pair(value.function, value.seen.site); };
  if (std::ranges::is_sorted(values, {}, place_of)) return;
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(place_of(values[i]), i); });
  const std::vector<FunctionValue> given = values;
  for (size_t i = 0; i < order.size(); ++i) values[i] = given[order[i]];
}

RecordBatch::RecordBatch(RecordList& list) : extras_(1), bitmaps_(list.bitmaps) {
  if (list.counts.size() >= never_ran)
    throw Error(diag::format_limit, "{} counters are more than can be shown", list.counts.size());
  put_in_site_order(list.values);
  entries_.reserve(list.records.size());
  values_.reserve(list.values.size());
  auto counts = list.counts.begin();
  const auto is_counted = [](u64 count) { return count != 0; };
  auto next_counted = std::ranges::find_if(list.counts, is_counted);
  for (const ListedRecord& record : list.records) {
    u32 extras = 0;
    if (record.bitmap_size > 0 || has_sites(record.sites)) {
      while (values_.size() < list.values.size() && list.values[values_.size()].function == entries_.size())
        values_.push_back(list.values[values_.size()].seen);
      extras = static_cast<u32>(extras_.size());
      extras_.push_back({extras_.back().end_bitmap + record.bitmap_size, values_.size(), record.sites});
    }
    const auto end = counts + record.counters;
    u32 first_count = never_ran;
    if (next_counted < end) {
      first_count = static_cast<u32>(counts_.size());
      counts_.insert(counts_.end(), counts, end);
      next_counted = std::find_if(end, list.counts.end(), is_counted);
    } else if (record.counters > zeros_.size()) {
      zeros_.resize(record.counters);
    }
    counts = end;
    entries_.push_back({record.name.data(), record.name_hash != 0 ? record.name_hash : md5_hash(record.name),
                        record.hash, first_count, record.counters, static_cast<u32>(record.name.size()),
                        extras});
  }
  counts_.shrink_to_fit();
}

void StoredRecords::add(std::vector<RecordBatch> batches) {
  for (RecordBatch& batch : batches) {
    starts_.push_back(size() + batch.size());
    batch_at_.resize((size() + stride - 1) / stride, batches_.size());
    batches_.push_back(std::move(batch));
  }
}

std::vector<RecordBatch> make_batches(size_t count, const std::function<void(size_t, RecordList&)>& list) {
  constexpr size_t records_in_a_batch = 2048;
  std::vector<RecordBatch> batches((count + records_in_a_batch - 1) / records_in_a_batch);
  parallel_for_batches(count, records_in_a_batch, [&](size_t first, size_t last) {
    RecordList batch;
    batch.records.reserve(last - first);
    for (size_t i = first; i < last; ++i) list(i, batch);
    batches[first / records_in_a_batch] = RecordBatch(batch);
  });
  return batches;
}

}  // namespace profuse::instr
