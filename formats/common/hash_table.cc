#include "formats/common/hash_table.h"

#include <algorithm>
#include <limits>

#include "formats/common/error.h"
#include "formats/common/prefetch.h"

namespace profuse {
namespace {

constexpr size_t buckets_in_a_group = 1024;

// Keeps the table under three quarters full, as LLVM's own tables are.
size_t bucket_count(size_t items) { return items <= 2 ? 1 : std::bit_ceil(items * 4 / 3 + 1); }

}  // namespace

template <class Visit>
void HashTableWriter::for_each_bucket(std::span<const HashTableItem> items, const Visit& visit) const {
  for_each_run(
      items, [&](const HashTableItem& a, const HashTableItem& b) { return bucket_of(a) == bucket_of(b); },
      visit);
}

// Each part sorts its items by group, and each group then gathers its own from all parts.
HashTableWriter::HashTableWriter(std::vector<std::vector<HashTableItem>> parts, u64 file_offset,
                                 ForEach for_each) {
  for (const std::vector<HashTableItem>& part : parts) items_ += part.size();
  buckets_ = bucket_count(items_);
  groups_ = (buckets_ + buckets_in_a_group - 1) / buckets_in_a_group;
  std::vector<Grouping> groupings(parts.size());
  for_each(parts.size(), [&](size_t part) {
    groupings[part] = Grouping(parts[part].size(), groups_,
                               [&](size_t i) { return bucket_of(parts[part][i]) / buckets_in_a_group; });
  });
  by_group_.resize(groups_);
  starts_.assign(groups_ + 1, 0);
  for_each(groups_, [&](size_t group) {
    std::vector<const HashTableItem*> items;
    for (size_t part = 0; part < parts.size(); ++part) {
      for (const u32 i : groupings[part][group]) prefetch(items.emplace_back(&parts[part][i]));
    }
    const Grouping in_bucket(items.size(), buckets_in_a_group,
                             [&](size_t i) { return bucket_of(*items[i]) % buckets_in_a_group; });
    by_group_[group].reserve(items.size());
    u64 size = 0;
    for (size_t bucket = 0; bucket < buckets_in_a_group; ++bucket) {
      const std::span<const u32> members = in_bucket[bucket];
      if (members.size() > std::numeric_limits<u16>::max())
        throw Error(diag::format_limit, "{} names fall into one hash bucket, which holds 65535",
                    members.size());
      size += members.empty() ? 0 : sizeof(u16);
      for (const u32 i : members) size += by_group_[group].emplace_back(*items[i]).size;
    }
    starts_[group + 1] = size;
  });
  starts_.front() = file_offset;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::string HashTableWriter::piece(size_t number, const WriteItems& write) const {
  Writer out;
  if (number < groups_) {
    const u64 size = starts_[number + 1] - starts_[number];
    out.reserve(size);
    std::span<const HashTableItem> ahead = by_group_[number];
    for_each_bucket(ahead, [&](std::span<const HashTableItem> members) {
      out.write<u16>(static_cast<u16>(members.size()));
      for (size_t i = 0; i < members.size(); ++i, ahead = ahead.subspan(1)) write(ahead, out);
    });
    if (out.size() != size)
      throw Error(diag::internal_error, "internal error: a hash table's items are not of their stated size");
  } else if (number == groups_) {
    out.zeros(padding_to_8(starts_.back()));
    out.write<u64>(buckets_);
    out.write<u64>(items_);
  } else {
    const size_t group = number - groups_ - 1;
    out.zeros(std::min(buckets_, buckets_in_a_group) * sizeof(u64));
    u64 offset = starts_[group];
    for_each_bucket(by_group_[group], [&](std::span<const HashTableItem> members) {
      out.patch<u64>(bucket_of(members.front()) % buckets_in_a_group * sizeof(u64), offset);
      offset += sizeof(u16);
      for (const HashTableItem& item : members) offset += item.size;
    });
  }
  return out.take();
}

HashTableReader::HashTableReader(const Reader& items, Reader& buckets)
    : contents_(items.within(items.up_to(buckets, "a hash table's contents"), "the hash table")) {
  const u64 bucket_count = buckets.read<u64>("the hash table");
  size_ = buckets.read<u64>("the hash table");
  offsets_ = buckets.array(bucket_count, sizeof(u64), "the hash table's buckets");
}

std::vector<Reader> HashTableReader::split(size_t bytes) const {
  std::vector<Reader> stretches;
  Reader rest = contents_;
  const size_t buckets = offsets_.size() / sizeof(u64);
  const size_t stride = 1 + buckets / (1 + rest.rest().size() / bytes);
  for (size_t bucket = stride; bucket < buckets;) {
    // An empty bucket has the offset 0, which makes this wrap.
    const u64 length = load<u64>(&offsets_[bucket * sizeof(u64)]) - rest.place().number;
    const bool is_cut = length > 0 && length < rest.rest().size();
    if (is_cut) stretches.push_back(rest.within(rest.bytes(length, "its buckets"), "the hash table"));
    bucket += is_cut ? stride : 1;
  }
  stretches.push_back(rest);
  return stretches;
}

}  // namespace profuse
