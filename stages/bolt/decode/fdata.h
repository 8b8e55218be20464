// The decode stage for fdata.
#pragma once

#include <vector>

#include "stages/bolt/decode/line_cache.h"
#include "stages/common/file_facts.h"

namespace profuse::bolt {

inline constexpr const char* fdata_format = "BOLT fdata";

// Reads the header, and puts what it says into `facts` before any record can turn out bad.
FdataText open_fdata(std::string_view bytes, FileFacts& facts);

// Splits the records into chunks, and reads those in parallel.
std::vector<LineMatches> decode_fdata(std::string_view bytes, const FdataText& text, const KnownLines& known,
                                      const Limits& limits, FileFacts& facts);

// Returns the trait that stops BOLT's fdata and YAML from being merged with each other.
Trait form_trait(std::string_view form);

// Returns `bytes` without the last line, and warns, if that line has too few fields.
std::string_view without_cut_line(std::string_view bytes, FileFacts& facts);

}  // namespace profuse::bolt
