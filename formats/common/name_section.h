// A names section: chunks, about one for each object file, each followed by any number of zero bytes.
//
//   ULEB128 plain size;  ULEB128 compressed size, or 0 if the text is stored plain;  the text or zlib stream
//
// The text is names joined by the byte 1. They are in no order and may repeat: a record finds its name by
// hash.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/reader.h"
#include "formats/common/zlib.h"

namespace profuse {

struct NameChunk {
  // Appends the chunk's names, as views into the file or into `storage`.
  void append_names(Inflated& storage, std::vector<std::string_view>& names) const;

  Place place;
  std::string_view whole;  // with its sizes
  std::string_view payload;
  std::optional<ZlibStream> stream;  // the payload, if it is compressed
};

std::vector<NameChunk> read_name_chunks(Reader section, MemoryBudget& budget);

// All the names of a small section, in order.
std::vector<std::string> read_names(Reader section, MemoryBudget& budget);

// Returns a section of one chunk, or an empty string if there are no names.
std::string write_names(const std::vector<std::string_view>& names, bool compresses);

}  // namespace profuse
