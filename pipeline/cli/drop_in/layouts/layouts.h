// llvm-profdata's layouts. Scripts parse them, so every label and space in this folder is that tool's.
//
// A listing is made piece by piece as it is written. Its arguments must outlive it.
#pragma once

#include "formats/common/lazy_pieces.h"
#include "formats/instr/correlation.h"
#include "pipeline/cli/drop_in/layouts/options.h"
#include "stages/instr/inspect/overlap.h"
#include "stages/memprof/inspect.h"
#include "stages/sample/overlap.h"

namespace profuse::cli {

LazyPieces list_counters(const instr::Description& profile, bool of_context_sensitive,
                         const InspectOptions& functions, const ListingOptions& options);
LazyPieces list_samples(const sample::Description& samples, const InspectOptions& functions,
                        const ListingOptions& options);
LazyPieces list_samples_as_json(const sample::Profile& profile);
std::string list_sections(std::span<const sample::binary::SectionEntry> sections);
std::string list_heap(const memprof::Description& heap, const ListingOptions& options);

std::string list_probes(const instr::Probes& found, const ListingOptions& options);
std::string list_probes_as_yaml(const instr::Probes& found);

struct OverlapPaths {
  std::string_view base;
  std::string_view test;
};
std::string list_overlap(const instr::Overlap& overlap, const instr::Description& test, OverlapPaths paths);
std::string list_overlap(const sample::Overlap& overlap, OverlapPaths paths);

std::string list_order(std::span<const u64> order, const instr::Directory& directory,
                       std::optional<u64> page_fault_area);

}  // namespace profuse::cli
