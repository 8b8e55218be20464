#include "stages/common/name_filter.h"

#include <array>

#include "formats/common/error.h"

namespace profuse {

std::shared_ptr<const regex_t> NameFilter::compile(const std::string& expression) {
  auto compiled = std::make_unique<regex_t>();
  if (const int code = ::regcomp(compiled.get(), expression.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
    std::array<char, 128> reason{};
    ::regerror(code, compiled.get(), reason.data(), reason.size());
    throw Error("'{}' is not a regular expression: {}", expression, reason.data());
  }
  return {compiled.release(), [](regex_t* done) {
            ::regfree(done);
            std::default_delete<regex_t>()(done);
          }};
}

bool NameFilter::keeps(std::string_view name) const {
  if (!is_set()) return true;
  const std::string text(name);
  const auto matches = [&](const regex_t& expression) { return ::regexec(&expression, text.c_str(), 0, nullptr, 0) == 0; };
  return (!included_ || matches(*included_)) && (!excluded_ || !matches(*excluded_));
}

}  // namespace profuse
