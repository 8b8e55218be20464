// Sample profiles as `show` and `diff` see them.
#pragma once

#include "stages/inspect/inspection.h"
#include "stages/sample/emit.h"

namespace profuse::sample {

struct Description {
  // The summary that a binary file stores, which is what a compiler goes by, or else that of the profile.
  [[nodiscard]] Summary summary() const;

  Profile profile;  // in the order of the text form
  binary::Outline outline;
  bool folds_contexts_in_summary = true;
  std::shared_ptr<const SymbolPool> symbols;
};

// Of the options, only those for discriminator passes and the summary apply.
Description describe(Merged merged, binary::Outline outline, const EmitOptions& options,
                     const std::shared_ptr<SymbolPool>& pool, Diagnostics& diagnostics);

// A function's counts are its positions, at every depth.
Inspection digest(const Profile& profile, const InspectOptions& options);

}  // namespace profuse::sample
