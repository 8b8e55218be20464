// The payload of a partial merge of .gcda files: "\0gcda", and then to the end each sum, by path and shape.
// As codec.h stores them, a sum has:
//
//   its path; the shape's version, checksum, kinds, functions and sizes; its layout, whether it is
//   little-endian, its largest and smallest stamp, runs, sum_max, and whether it is rounded; its sources; and
//   for each record that has a size, whether it is present and then its counters or its sites
//
// Nothing is capped, a site has all its values, and every shape of a path is kept.
#pragma once

#include "formats/common/writer.h"
#include "stages/gcda/merge.h"

namespace profuse::gcda {

bool looks_like_payload(std::string_view bytes);

// A stored payload has one source for each sum, with no input. One that only passes from one cohort of a job
// to another keeps its sources, so that a conflict can name its files.
Pieces write_payload(Merged merged, bool is_stored);
Merged read_payload(std::string_view bytes, bool may_have_inputs);

}  // namespace profuse::gcda
