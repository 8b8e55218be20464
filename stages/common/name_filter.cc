#include "stages/common/name_filter.h"

#include <array>

#include <regex.h>

#include "formats/common/error.h"
#include "formats/common/name.h"
#include "formats/common/text.h"

namespace profuse {

struct NameFilter::Expression {
  explicit Expression(const std::string& text) : hash(md5_hash(text)) {
    if (const int code = ::regcomp(&compiled, text.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
      std::array<char, 128> reason{};
      ::regerror(code, &compiled, reason.data(), reason.size());
      throw Error(diag::invalid_value, "'{}' is not a regular expression: {}", text, reason.data());
    }
  }
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;
  Expression(Expression&&) = delete;
  Expression& operator=(Expression&&) = delete;
  ~Expression() { ::regfree(&compiled); }

  u64 hash;
  regex_t compiled{};
};

std::shared_ptr<const NameFilter::Expression> NameFilter::compile(const std::string& expression) {
  return std::make_shared<const Expression>(expression);
}

bool NameFilter::keeps(std::string_view name, u64 hash) const {
  if (!is_set()) return true;
  const std::string text(name);
  const auto matches = [&](const Expression& expression) {
    return hash == expression.hash || ::regexec(&expression.compiled, text.c_str(), 0, nullptr, 0) == 0;
  };
  return (!included_ || matches(*included_)) && (!excluded_ || !matches(*excluded_));
}

void report_filtered(u64 left_out, bool has_kept_any, Diagnostics& diagnostics) {
  if (left_out == 0) return;
  if (!has_kept_any) diagnostics.warn(Message(diag::filter_keeps_nothing, "the filter leaves no function"));
  diagnostics.detail(
      Message(diag::functions_filtered, "the filter left out {}", plural(left_out, "function")));
}

}  // namespace profuse
