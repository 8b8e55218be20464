#include "formats/common/error.h"

#include <new>
#include <system_error>

namespace profuse {

std::string spell(Place place) {
  switch (place.unit) {
    case Place::Unit::offset: return fmt::format("offset {:#x}", place.number);
    case Place::Unit::line: return fmt::format("line {}", place.number);
    case Place::Unit::none: break;
  }
  return "";
}

std::string Message::text() const {
  return place.unit == Place::Unit::none ? cause : spell(place) + ": " + cause;
}

std::string Message::text_with_lines() const {
  std::string whole = text();
  for (const std::string& line : lines) whole += '\n' + line;
  return whole;
}

Error Error::within(std::string_view context) const {
  Message message = message_;
  message.place = {};
  message.cause = fmt::format("{}: {}", context, text_);
  return Error(std::move(message));
}

Message message_of_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return error.message();
  } catch (const std::bad_alloc&) {
    // The text is short enough to be stored without an allocation.
    return Error(diag::out_of_memory, "out of memory").fatal().message();
  } catch (const std::exception& other) {
    return Error(diag::system_error, "{}", other.what()).fatal().message();
  }
}

std::string describe_errno(int code) { return std::generic_category().message(code); }

}  // namespace profuse
