// What a writer must know of a whole profile before it can write the first function.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/common/for_each.h"
#include "formats/common/summary.h"
#include "formats/sample/profile.h"

namespace profuse::sample {

// The symbols that a profile mentions, in order.
class SymbolTable {
 public:
  SymbolTable(const Profile& profile, ForEach for_each);

  [[nodiscard]] const std::vector<const Symbol*>& symbols() const { return symbols_; }
  [[nodiscard]] u32 index_of(const Symbol* symbol) const { return indexes_.at(symbol); }

 private:
  std::vector<const Symbol*> symbols_;
  absl::flat_hash_map<const Symbol*, u32> indexes_;
};

// A summary of the positions at every depth, zeros included. Callees marked as duplicated are left out.
struct Summary {
  u64 total = 0;
  u64 largest = 0;
  u64 largest_head = 0;
  u64 counts = 0;
  u64 functions = 0;
  std::vector<Cutoff> cutoffs;
};

Summary summarise(const Profile& profile, ForEach for_each);

}  // namespace profuse::sample
