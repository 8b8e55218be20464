// JSON for scripts.
#pragma once

#include <set>
#include <string>

#include <nlohmann/json.hpp>

#include "formats/common/text.h"

namespace profuse::cli {

using Json = nlohmann::ordered_json;

inline Json in_hex(const std::set<std::string>& binary_ids) {
  Json list = Json::array();
  for (const std::string& id : binary_ids) list.push_back(to_hex(id));
  return list;
}

// File and function names need not be UTF-8; a byte that is not becomes U+FFFD.
inline std::string to_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace profuse::cli
