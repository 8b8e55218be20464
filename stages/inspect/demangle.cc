#include "stages/inspect/demangle.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#define HAVE_DECL_BASENAME 1  // or libiberty's header declares it again, differently
#include <demangle.h>

namespace profuse {
namespace {

// Back-references let a short name stand for an exponentially long one, which only an exception can stop. The
// demanglers that take a callback keep their state on the stack.
void append_text(const char* text, size_t size, void* context) {
  constexpr size_t longest = size_t{64} << 10U;
  std::string& out = *static_cast<std::string*>(context);
  if (out.append(text, size).size() > longest) throw std::length_error("a demangled name");
}

}  // namespace

std::string_view symbol_in(std::string_view name) {
  const auto is_mangled = [](std::string_view text) {
    return text.starts_with("_Z") || text.starts_with("_R");
  };
  if (!is_mangled(name)) name.remove_prefix(name.find_last_of(":;") + 1);
  return name.substr(0, name.find_first_of("/@("));
}

// Rust comes first, because its older names are valid C++ ones that end in a hash.
std::string demangled(std::string_view name, Parameters parameters) try {
  const std::string_view symbol = symbol_in(name);
  const auto start = static_cast<size_t>(symbol.data() - name.data());
  const int options = parameters == Parameters::with ? DMGL_PARAMS : DMGL_NO_OPTS;
  for (const auto demangle : {rust_demangle_callback, cplus_demangle_v3_callback}) {
    if (std::string plain; demangle(std::string(symbol).c_str(), options, append_text, &plain) != 0)
      return fmt::format("{}{}{}", name.substr(0, start), plain, name.substr(start + symbol.size()));
  }
  return std::string(name);
} catch (const std::length_error&) {
  return std::string(name);
}

}  // namespace profuse
