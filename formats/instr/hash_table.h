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
#include "formats/common/writer.h"

namespace profuse::instr {

struct HashTableItem {
  u64 hash = 0;
  u64 size_hint = 0;  // about how many bytes it will write
};

struct HashTable {
  Pieces bytes;
  u64 bucket_array_offset = 0;
};

// Writes a table that will stand at `file_offset`. Items keep their order within a bucket.
HashTable write_hash_table(std::span<const HashTableItem> items, u64 file_offset,
                           const std::function<void(size_t item, Writer&)>& write_item, ForEach for_each);

}  // namespace profuse::instr
