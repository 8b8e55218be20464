#include "stages/inspect/tally.h"

#include "stages/common/name_pool.h"
#include "stages/inspect/demangle.h"

namespace profuse {

Tally::Tally(std::string function) : function_(std::move(function)), function_hash_(md5_hash(function_)) {}

bool Tally::matches(std::string_view name) {
  const auto [known, is_new] = matches_.try_emplace(fast_hash(name));
  if (!is_new) return known->second;
  const std::string_view symbol = symbol_in(name);
  return known->second = name == function_ || symbol == function_ || demangled(symbol) == function_ ||
                         demangled(symbol, Parameters::without) == function_;
}

}  // namespace profuse
