// Merges a batch into its day of a store, and decides what becomes of each file that cannot be merged.
#pragma once

#include "pipeline/report.h"
#include "pipeline/store/batch.h"
#include "pipeline/store/store.h"

namespace profuse::collect {

// What the folds of one process share.
struct FoldContext {
  MergeOptions options;  // how to read the files
  Path rejected;         // where bad files are set aside
  std::function<void(const Report&)> print;
  Traits traits{};            // of the store, once they are known
  std::set<Stamp> refused{};  // files that were left in their spool, and need not be tried again
  u64 merged = 0;
};

// Reads the store's traits into the context, unless it has them.
void learn_traits(const Store& store, FoldContext& context);

// Commits the batch, unless none of its files can be merged. Afterwards every file that is left in its
// folders may be deleted. Throws an Error, with the store unchanged or the batch wholly in it, if the store
// or the system is at fault.
void fold(const Store& store, Batch& batch, FoldContext& context, Diagnostics& diagnostics);

// Adds the day's file of another store, with a receipt.
void fold_day(const Store& store, Day day, const Path& file, const std::string& id, u64 batch,
              FoldContext& context);

}  // namespace profuse::collect
