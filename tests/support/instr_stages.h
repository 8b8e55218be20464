// Drives the instrumentation stages with no graph and no files.
#pragma once

#include "stages/instr/family.h"
#include "tests/support/files.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {

class InstrMerge {
 public:
  explicit InstrMerge(const std::vector<Weighted>& files, MergeOptions options = {});

  // The one record of that name; throws if there is none or several.
  [[nodiscard]] const instr::Record& operator[](std::string_view name) const;
  [[nodiscard]] std::vector<const instr::Record*> records() const;

  instr::Finalised result;
  std::string said;

 private:
  MergeOptions options_;
  instr::Stages family_;
};

// The values at one site, hottest first.
Values values_at(const instr::Record& record, instr::ValueKind kind, u16 site = 0);

}  // namespace profuse::testing
