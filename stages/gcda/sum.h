// The sum of the files that have one path and one shape.
#pragma once

#include <string>

#include "formats/common/error.h"
#include "formats/gcda/object.h"

namespace profuse::gcda {

// The files of one input that are in a sum: one, unless the input is a stream or a partial merge.
struct Source {
  friend auto operator<=>(const Source&, const Source&) = default;

  InputIndex input = no_input;
  u64 files = 1;
  u64 bytes = 0;
};

struct Sum {
  // Returns a sum of no files, with the path and the shape of `other`.
  static Sum empty_like(const Sum& other);

  // `other` must have the same shape, but for placeholders where this one has functions. Returns how much the
  // memory has grown.
  size_t add(const Sum& other, u64 weight);
  [[nodiscard]] size_t memory() const;

  // Calls change(u64&) for each number that a weight multiplies.
  void for_each_count(const auto& change) {
    change(object.runs);
    change(object.sum_max);
    object.for_each_record([&](size_t record, Kind kind) {
      if (holds(kind) != Holds::counts) return;
      for (u64& count : object.counters_of(record)) change(count);
    });
    for (Site& site : object.sites) {
      fold(site);
      change(site.total);
      for (Site::Value& value : site.values) change(value.count);
    }
  }

  std::string path{};
  Object object{};  // its stamp is the largest
  u32 smallest_stamp = 0;
  bool is_rounded = false;  // a weight has made fractions of some counts
  std::vector<Source> sources{};
};

// It holds only within one process.
u64 hash_of(const Shape& shape);
// The same as ==, at the speed of memory.
bool is_same(const Shape& a, const Shape& b);

}  // namespace profuse::gcda
