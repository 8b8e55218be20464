// JSON for scripts.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace profuse::cli {

using Json = nlohmann::ordered_json;

// File and function names need not be UTF-8; a byte that is not becomes U+FFFD.
inline std::string to_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace profuse::cli
