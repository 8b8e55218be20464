#pragma once

#include <string_view>

#include "formats/common/error.h"

namespace profuse {

// Says what a file is that no family recognises, as far as its first bytes tell.
Message describe_foreign_file(std::string_view bytes);

}  // namespace profuse
