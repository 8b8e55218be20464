// Builds .gcda files word by word, with none of the product's code.
#pragma once

#include <string>
#include <vector>

#include "formats/common/writer.h"
#include "pipeline/options.h"
#include "tests/support/random.h"

namespace profuse::testing {

// Each call appends one part. A file starts with its header.
class GcdaBuilder {
 public:
  explicit GcdaBuilder(std::string_view version = "B22*", u32 stamp = 7,
                       std::endian order = std::endian::little);

  GcdaBuilder& words(const std::vector<u32>& all);
  GcdaBuilder& summary(u32 runs = 1, u32 sum_max = 1);
  GcdaBuilder& function(u32 ident = 1, u32 cfg_checksum = 3);
  GcdaBuilder& placeholder();
  GcdaBuilder& record(u32 kind, const std::vector<i64>& counters);
  // With a negative length.
  GcdaBuilder& zeros(u32 kind, u32 count);
  std::string end(size_t end_words = 1);

 private:
  Writer out_;
  u32 unit_;
};

// A file with one function, which has one record.
std::string gcda_of(std::string_view version, u32 kind, const std::vector<i64>& counters, u32 runs = 1);

// A run of a program that has every kind of counter of GCC 16. With no summary, it is for a stream.
std::string random_gcda(Random& random, u32 functions, bool has_summary = true);

std::string in_stream(std::string_view path, std::string_view file);

// With these, merge_files gives all its files one path.
MergeOptions for_gcda(MergeOptions options = {});

}  // namespace profuse::testing
