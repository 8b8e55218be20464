#include "formats/common/hash_table.h"

#include <algorithm>
#include <limits>

#include "formats/common/error.h"
#include "formats/common/grouping.h"

namespace profuse {
namespace {

constexpr size_t buckets_in_a_piece = 512;

// Keeps the table under three quarters full, as LLVM's own tables are.
size_t bucket_count(size_t items) { return items <= 2 ? 1 : std::bit_ceil(items * 4 / 3 + 1); }

}  // namespace

HashTable write_hash_table(std::span<const HashTableItem> items, u64 file_offset,
                           const std::function<void(size_t item, Writer&)>& write_item, ForEach for_each,
                           const std::function<void(size_t item)>& prefetch_item) {
  const size_t buckets = bucket_count(items.size());
  const Grouping in_bucket(items.size(), buckets, [&](size_t i) { return items[i].hash & (buckets - 1); });

  HashTable table;
  table.bytes.resize((buckets + buckets_in_a_piece - 1) / buckets_in_a_piece);
  std::vector<u64> offset_in_piece(buckets);
  for_each(table.bytes.size(), [&](size_t piece) {
    const size_t first = piece * buckets_in_a_piece;
    const size_t last = std::min(buckets, first + buckets_in_a_piece);
    size_t size = 0;
    for (size_t bucket = first; bucket < last; ++bucket) {
      for (const u32 item : in_bucket[bucket]) {
        size += sizeof(u16) + items[item].size_hint;
        if (prefetch_item) prefetch_item(item);
      }
    }
    Writer out;
    out.reserve(size);
    for (size_t bucket = first; bucket < last; ++bucket) {
      const std::span<const u32> members = in_bucket[bucket];
      if (members.empty()) continue;
      if (members.size() > std::numeric_limits<u16>::max()) {
        throw Error(diag::format_limit, "{} names fall into one hash bucket, which holds 65535",
                    members.size());
      }
      offset_in_piece[bucket] = out.size();
      out.write<u16>(static_cast<u16>(members.size()));
      for (const u32 item : members) write_item(item, out);
    }
    table.bytes[piece] = out.take();
  });

  const u64 contents_end = file_offset + total_size(table.bytes);
  Writer array;
  array.reserve(8 * (buckets + 3));
  array.zeros(padding_to_8(contents_end));
  table.bucket_array_offset = contents_end + array.size();
  array.write<u64>(buckets);
  array.write<u64>(items.size());
  u64 piece_offset = file_offset;
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    array.write<u64>(in_bucket[bucket].empty() ? 0 : piece_offset + offset_in_piece[bucket]);
    if ((bucket + 1) % buckets_in_a_piece == 0)
      piece_offset += table.bytes[bucket / buckets_in_a_piece].size();
  }
  table.bytes.push_back(array.take());
  return table;
}

}  // namespace profuse
