// What can be asked of all the families without a job.
#pragma once

#include <string_view>

namespace profuse {

bool is_recognised(std::string_view bytes);

}  // namespace profuse
