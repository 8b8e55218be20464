// Reads .gcda files, and the streams of them that firmware built with -fprofile-info-section sends.
//
// A stream repeats: "gcfn" as a word, version, the length of a path with its NUL, that path with no padding,
// and then a whole file that has an end word and no summary.
#pragma once

#include <functional>

#include "formats/common/error.h"
#include "formats/gcda/object.h"

namespace profuse::gcda {

// `out` keeps its memory from file to file.
void read(std::string_view bytes, Object& out);

bool looks_like_stream(std::string_view bytes);

struct StreamEntry {
  std::string_view path;
  Place place;
  u64 size = 0;  // in bytes
  Object object{};
};

void read_stream(std::string_view bytes, const std::function<void(StreamEntry)>& take);

}  // namespace profuse::gcda
