// A names section: chunks, about one for each object file, each followed by any number of zero bytes.
//
//   ULEB128 plain size;  ULEB128 compressed size, or 0 if the text is stored plain;  the text or zlib stream
//
// The text is names joined by the byte 1. They are in no order and may repeat: records find theirs by hash.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/common/reader.h"

namespace profuse::instr {

struct NameChunk {
  // The chunk's names, as views into the file or into `storage`.
  [[nodiscard]] std::vector<std::string_view> names(std::string& storage) const;

  Place place;
  std::string_view payload;
  u64 plain_size = 0;
  bool compressed = false;
};

std::vector<NameChunk> read_name_chunks(Reader section);

// All the names of a small section, in order.
std::vector<std::string> read_names(Reader section);

// A section of one compressed chunk, or nothing if there are no names.
std::string write_names(const std::vector<std::string_view>& names);

}  // namespace profuse::instr
