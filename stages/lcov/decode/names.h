// Gives each section its path and its test name, as the options want them.
#pragma once

#include "stages/common/name_pool.h"
#include "stages/lcov/options.h"

namespace profuse::lcov {

struct SourceName {
  const Name* path = nullptr;
  bool is_left_out = false;
};

// Safe to use from any thread.
class Namer {
 public:
  // For sums that are stored, no source is left out, and what was stored before keeps its test names.
  Namer(const Naming& naming, bool is_stored, NamePool& pool);

  [[nodiscard]] SourceName source(std::string_view path, bool is_from_partial) const;
  [[nodiscard]] const Name* test(std::string_view name, bool is_from_partial) const;
  [[nodiscard]] const Name* pooled(std::string_view text) const { return pool_->intern({&text, 1}).front(); }

 private:
  const Naming* naming_;
  bool is_stored_;
  NamePool* pool_;
  std::vector<std::string> includes_;  // for fnmatch
  std::vector<std::string> excludes_;
};

}  // namespace profuse::lcov
