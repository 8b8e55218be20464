#include "stages/inspect/tally.h"

#include "stages/common/name_pool.h"
#include "stages/inspect/demangle.h"

namespace profuse {
namespace {

// Turns "ns::f<int>" into "ns::f", and Rust's "<app::Parser as Read>::next::<u8>" into "app::Parser::next".
std::string without_type_arguments(std::string_view name) {
  const size_t trait = name.find(" as ");
  std::string plain;
  bool is_in_type = name.starts_with('<');
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '<') {
      ++depth;
    } else if (name[i] == '>' && depth > 0) {
      if (--depth == 0) is_in_type = false;
    } else if (depth == 0 || (depth == 1 && is_in_type && i < trait)) {
      plain += name[i];
    }
  }
  if (plain.ends_with("::")) plain.resize(plain.size() - 2);
  return depth == 0 ? plain : std::string(name);
}

}  // namespace

Tally::Tally(std::string function) : function_(std::move(function)), function_hash_(md5_hash(function_)) {}

bool Tally::matches(std::string_view name) {
  const auto [known, is_new] = matches_.try_emplace(fast_hash(name));
  if (!is_new) return known->second;
  const std::string_view symbol = symbol_in(name);
  const std::string bare = demangled(symbol, Parameters::without);
  return known->second = name == function_ || symbol == function_ || demangled(symbol) == function_ ||
                         bare == function_ || without_type_arguments(bare) == function_;
}

}  // namespace profuse
