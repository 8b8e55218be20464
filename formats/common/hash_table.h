// The chained hash table in which an indexed profile stores its records.
//
//   buckets' contents   for each bucket in use: u16 number of items, then the items, with no gaps
//   zeros up to a file offset that is a multiple of 8
//   bucket array        u64 number of buckets, a power of two;  u64 number of items;
//                       u64 file offset of each bucket's contents, or 0
//
// An item lies in the bucket that the low bits of its hash choose.
#pragma once

#include <functional>
#include <span>

#include "formats/common/for_each.h"
#include "formats/common/reader.h"
#include "formats/common/writer.h"

namespace profuse {

struct HashTableItem {
  u64 hash = 0;
  u64 size_hint = 0;  // about how many bytes it will write
};

struct HashTable {
  Pieces bytes;
  u64 bucket_array_offset = 0;
};

// Writes a table that will start at `file_offset` in the file. Items keep their order within a bucket.
HashTable write_hash_table(std::span<const HashTableItem> items, u64 file_offset,
                           const std::function<void(size_t item, Writer&)>& write_item, ForEach for_each,
                           const std::function<void(size_t item)>& prefetch_item = {});

// Calls item(reader) for each item of the table whose contents start at `items`, and moves `buckets` past the
// array.
template <class Item>
void read_hash_table(const Reader& items, Reader& buckets, const Item& item) {
  Reader in = items.within(items.up_to(buckets, "a hash table's contents"), "the hash table");
  const u64 bucket_count = buckets.read<u64>("the hash table");
  u64 left = buckets.read<u64>("the hash table");
  buckets.array(bucket_count, sizeof(u64), "the hash table's buckets");
  while (left > 0) {
    const Place place = in.place();
    u16 in_bucket = in.read<u16>("a hash bucket");
    if (in_bucket == 0 || in_bucket > left)
      throw damaged(place, "a hash bucket claims {} of the {} items left", in_bucket, left);
    for (left -= in_bucket; in_bucket > 0; --in_bucket) item(in);
  }
  if (in.rest().size() >= sizeof(u64))
    throw damaged(in.place(), "the hash table has more items than it counts");
}

}  // namespace profuse
