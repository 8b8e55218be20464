// Choosing functions by POSIX extended regular expressions, which may match any part of a name.
#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <string_view>

namespace profuse {

class NameFilter {
 public:
  // These throw an Error for a bad expression. Exclusion wins.
  void include(const std::string& expression) { included_ = compile(expression); }
  void exclude(const std::string& expression) { excluded_ = compile(expression); }

  [[nodiscard]] bool is_set() const { return included_ || excluded_; }
  [[nodiscard]] bool keeps(std::string_view name) const;

 private:
  static std::shared_ptr<const regex_t> compile(const std::string& expression);

  std::shared_ptr<const regex_t> included_;
  std::shared_ptr<const regex_t> excluded_;
};

}  // namespace profuse
