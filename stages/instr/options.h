// The options for LLVM instrumentation and heap profiles.
#pragma once

#include "formats/instr/correlation.h"
#include "stages/common/remapping.h"
#include "stages/family.h"
#include "stages/instr/emit.h"

namespace profuse::instr {

inline constexpr std::string_view family_name = "LLVM instrumentation";

// What llvm-profdata's `show` can be asked of an instrumentation profile.
struct ListingOptions {
  bool counts = false;
  bool call_targets = false;
  bool memory_sizes = false;
  bool vtables = false;
  bool binary_ids = false;
  bool detailed_summary = false;
  bool traces = false;
  bool covered = false;
};

struct ShowOptions {
  bool of_heap = false;
  bool of_context_sensitive = false;  // the records of -fcs-profile-generate, and not the others
  ListingOptions listing;
};

struct Options {
  CorrelationKind correlation = CorrelationKind::any;
  bool skips_bad_functions = false;
  Remapping remapping;
  EmitOptions emit;
  ShowOptions show;
};

void declare_options(OptionTable& table, FamilySettings& settings, Command command);

u32 parse_llvm_release(const std::string& text);

}  // namespace profuse::instr
