// Choosing functions by POSIX extended regular expressions, which may match any part of a name.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/common/integers.h"
#include "stages/common/diagnostics.h"

namespace profuse {

class NameFilter {
 public:
  // These throw an Error for a bad expression. A name that matches both expressions is excluded.
  void include(const std::string& expression) { included_ = compile(expression); }
  void exclude(const std::string& expression) { excluded_ = compile(expression); }

  [[nodiscard]] bool is_set() const { return included_ || excluded_; }
  // Returns whether the filter keeps a function. If only the `hash` of its name is known, it matches an
  // expression whose text is that whole name.
  [[nodiscard]] bool keeps(std::string_view name, u64 hash = 0) const;

 private:
  struct Expression;
  static std::shared_ptr<const Expression> compile(const std::string& expression);

  std::shared_ptr<const Expression> included_;
  std::shared_ptr<const Expression> excluded_;
};

// Says how many functions a filter left out, and warns if it kept none.
void report_filtered(u64 left_out, bool has_kept_any, Diagnostics& diagnostics);

}  // namespace profuse
