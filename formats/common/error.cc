#include "formats/common/error.h"

#include <new>
#include <system_error>

namespace profuse {

std::string Message::text() const {
  switch (place.unit) {
    case Place::Unit::offset: return fmt::format("offset {:#x}: {}", place.number, cause);
    case Place::Unit::line: return fmt::format("line {}: {}", place.number, cause);
    case Place::Unit::none: break;
  }
  return cause;
}

Message message_of_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return error.message();
  } catch (const std::bad_alloc&) {
    return Message("out of memory").with_cure("each thread holds a whole file; try fewer with -j");
  } catch (const std::exception& other) {
    return Message("{}", other.what());
  }
}

std::string describe_errno(int code) { return std::generic_category().message(code); }

}  // namespace profuse
