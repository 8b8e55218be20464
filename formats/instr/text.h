// Text profiles (.proftext): one item on a line. Blank lines, and lines that start with #, are skipped.
//
//   flags    any of :ir, :fe, :csir, :entry_first, :not_entry_first, :instrument_loop_entries,
//            :single_byte_coverage, and :temporal_prof_traces with the traces
//   traces   how many; the stream size; for each a weight, and a line of names with a comma after each
//   record   name; function hash; how many counters, and the counts; optionally $SIZE and the bitmap's bytes;
//            optionally how many kinds of value, and for each its number, how many sites, and for each site
//            how many values and a line TARGET:COUNT for each
//
// Hashes, bitmaps and the numbers of traces may be hexadecimal after 0x, or octal after 0.
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/limits.h"
#include "formats/common/writer.h"
#include "formats/instr/directory.h"
#include "formats/instr/record_list.h"

namespace profuse::instr {

inline constexpr std::string_view unknown_target = "** External Symbol **";

bool looks_like_text(std::string_view bytes);

void read_text(std::string_view bytes, const Limits& limits, RecordList& out);

// Returns whether a reader would take a line with this text for a function's name.
bool is_writable_as_text(std::string_view name);

// A call target or a function in a trace is written without its name if the profile has no record for it.
Pieces write_text(const Profile& profile, ForEach for_each);
void write_text_record(std::string& out, const StoredRecord& record, const Directory& directory);

}  // namespace profuse::instr
