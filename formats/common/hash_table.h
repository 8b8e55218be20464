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
#include "formats/common/grouping.h"
#include "formats/common/reader.h"
#include "formats/common/writer.h"

namespace profuse {

struct HashTableItem {
  u64 hash = 0;
  u64 size = 0;  // exactly how many bytes it will write
  // These are the caller's, to find the item by.
  u32 part = 0;
  u32 index = 0;
};

// Lays a table out, so that its pieces can then be made in any order, on any thread.
class HashTableWriter {
 public:
  using WriteItems = std::function<void(std::span<const HashTableItem> ahead, Writer& out)>;

  // The table will start at `file_offset` in the file. Items keep their order within a bucket, from the first
  // part to the last.
  HashTableWriter(std::vector<std::vector<HashTableItem>> parts, u64 file_offset, ForEach for_each);

  [[nodiscard]] u64 bucket_array_offset() const { return starts_.back() + padding_to_8(starts_.back()); }
  [[nodiscard]] u64 end() const { return bucket_array_offset() + (2 + buckets_) * sizeof(u64); }
  [[nodiscard]] size_t piece_count() const { return 2 * groups_ + 1; }
  // write(ahead, out) writes the first of `ahead`. The others come next, and are there to be prefetched.
  [[nodiscard]] std::string piece(size_t number, const WriteItems& write) const;

 private:
  [[nodiscard]] size_t bucket_of(const HashTableItem& item) const { return item.hash & (buckets_ - 1); }
  template <class Visit>
  void for_each_bucket(std::span<const HashTableItem> items, const Visit& visit) const;

  // Neighbouring buckets form a group, which has one piece of contents and one of the bucket array.
  size_t items_ = 0;
  size_t buckets_ = 0;
  size_t groups_ = 0;
  std::vector<std::vector<HashTableItem>> by_group_;  // each in the order in which it is written
  std::vector<u64> starts_;                           // of each group's contents, and then their end
};

// A table in a file.
class HashTableReader {
 public:
  // The contents start at `items`. Moves `buckets` past the array.
  HashTableReader(const Reader& items, Reader& buckets);

  // Calls item(reader) for each item. The offsets in the bucket array play no part.
  template <class Item>
  void read(const Item& item) const {
    Reader in = contents_;
    for (u64 left = size_; left > 0;) left -= read_bucket(in, left, item);
    if (in.rest().size() >= sizeof(u64))
      throw damaged(in.place(), "the hash table has more items than it counts");
  }

  // Cuts the contents into stretches of about this many bytes, where the bucket array says that buckets
  // start. If read_stretch succeeds on each, and its results add up to size(), it has met what read() meets.
  [[nodiscard]] std::vector<Reader> split(size_t bytes) const;
  [[nodiscard]] u64 size() const { return size_; }

  // Returns the number of items.
  template <class Item>
  [[nodiscard]] u64 read_stretch(Reader in, const Item& item) const {
    const bool is_last = in.rest().end() == contents_.rest().end();
    u64 count = 0;
    while (in.rest().size() >= (is_last ? sizeof(u64) : 1)) count += read_bucket(in, size_ - count, item);
    return count;
  }

 private:
  template <class Item>
  static u64 read_bucket(Reader& in, u64 left, const Item& item) {
    const Place place = in.place();
    const u16 count = in.read<u16>("a hash bucket");
    if (count == 0 || count > left)
      throw damaged(place, "a hash bucket claims {} of the {} items left", count, left);
    for (u16 i = 0; i < count; ++i) item(in);
    return count;
  }

  Reader contents_;
  u64 size_ = 0;
  std::string_view offsets_;
};

}  // namespace profuse
