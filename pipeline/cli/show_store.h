// What `show` says of a store. It reads only the index of each day.
#pragma once

#include <string>

namespace profuse::cli {

std::string describe_store(const std::string& directory, bool as_json);

}  // namespace profuse::cli
