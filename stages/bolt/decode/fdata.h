// The decode stage for fdata.
#pragma once

#include <span>
#include <vector>

#include "stages/bolt/decode/line_cache.h"
#include "stages/common/file_facts.h"

namespace profuse::bolt {

inline constexpr const char* fdata_format = "BOLT fdata";

// Reads the header, and puts what it says into `facts` before any record can turn out bad.
FdataText open_fdata(std::string_view bytes, FileFacts& facts);

// Reads the records in as many pieces as there are sets of known lines, side by side.
std::vector<LineMatches> decode_fdata(std::string_view bytes, const FdataText& text,
                                      std::span<LineCache* const> known, const Limits& limits,
                                      FileFacts& facts);

// The trait that keeps BOLT's two forms apart.
Trait form_trait(std::string_view form);

// Leaves out a last line that has too few fields, with a warning.
std::string_view without_cut_line(std::string_view bytes, FileFacts& facts);

}  // namespace profuse::bolt
