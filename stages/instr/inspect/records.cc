#include "stages/instr/inspect/records.h"

#include <numeric>

namespace profuse::instr {
namespace {

// Sorts by function and site. Text may list a function's kinds in any order, and a raw profile may come back
// to a weak function. The values of one site keep their order.
void put_in_site_order(std::vector<FunctionValue>& values) {
  const auto place_of = [](const FunctionValue& value) { return std::pair(value.function, value.seen.site); };
  if (std::ranges::is_sorted(values, {}, place_of)) return;
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(place_of(values[i]), i); });
  const std::vector<FunctionValue> given = values;
  for (size_t i = 0; i < order.size(); ++i) values[i] = given[order[i]];
}

}  // namespace

StoredRecords::StoredRecords(RecordList& list)
    : records_(std::move(list.records)), counts_(std::move(list.counts)), bitmaps_(std::move(list.bitmaps)) {
  put_in_site_order(list.values);
  values_.reserve(list.values.size());
  starts_.reserve(records_.size() + 1);
  Start next;
  for (u32 i = 0; i < records_.size(); ++i) {
    ListedRecord& record = records_[i];
    if (record.name_hash == 0) record.name_hash = md5_hash(record.name);
    next.count += record.counters;
    next.bitmap += record.bitmap_size;
    for (; next.value < list.values.size() && list.values[next.value].function == i; ++next.value)
      values_.push_back(list.values[next.value].seen);
    starts_.push_back(next);
  }
}

void StoredRecords::add(const StoredRecord& record) {
  records_.push_back({record.name, record.name_hash, record.hash, static_cast<u32>(record.counts.size()),
                      static_cast<u32>(record.bitmap.size()), record.sites});
  counts_.insert(counts_.end(), record.counts.begin(), record.counts.end());
  bitmaps_.insert(bitmaps_.end(), record.bitmap.begin(), record.bitmap.end());
  values_.insert(values_.end(), record.values.begin(), record.values.end());
  starts_.push_back({counts_.size(), bitmaps_.size(), values_.size()});
}

void StoredRecords::add(StoredRecords more) {
  if (records_.empty()) {
    *this = std::move(more);
    return;
  }
  for (size_t i = 0; i < more.size(); ++i) add(more[i]);
}

}  // namespace profuse::instr
