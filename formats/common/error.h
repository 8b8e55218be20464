// What we tell the user, and the one exception type that carries it out of a decoder.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/common/diagnostic.h"
#include "formats/common/integers.h"

namespace profuse {

// Where in a file something is. Offsets count bytes after decompression; lines count from 1.
struct Place {
  enum class Unit : u8 { none, offset, line };
  Unit unit = Unit::none;
  u64 number = 0;
};

constexpr Place at_offset(u64 offset) { return {Place::Unit::offset, offset}; }
constexpr Place at_line(u64 line) { return {Place::Unit::line, line}; }

// "offset 0x40" or "line 3", or an empty string for no place.
std::string spell(Place place);

// An input's position among a job's inputs. Profile models store one only so that a message can name a file.
using InputIndex = u64;
inline constexpr InputIndex no_input = ~InputIndex{0};

struct Message {
  template <class... Args>
  Message(const Diagnostic& kind, Place where, fmt::format_string<Args...> format, Args&&... args)
      : diagnostic(kind), place(where), cause(fmt::format(format, std::forward<Args>(args)...)) {}

  template <class... Args>
  Message(const Diagnostic& kind, fmt::format_string<Args...> format, Args&&... args)
      : Message(kind, Place{}, format, std::forward<Args>(args)...) {}

  // "offset 0x40: cause"
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string text_with_lines() const;

  // These return the message with `subject` or `part` set.
  [[nodiscard]] Message about(std::string_view what) && {
    subject = what;
    return std::move(*this);
  }
  [[nodiscard]] Message in_part(std::string_view name) && {
    part = name;
    return std::move(*this);
  }

  Diagnostic diagnostic;
  Place place;
  std::string cause;
  std::vector<std::string> lines;  // shown below the cause
  // A drop-in words the message from these, and not from its cause.
  std::string subject;        // the name, number or line that it is about
  std::string_view part;      // a literal that tells apart the places in a format that raise one diagnostic
  bool is_fatal = false;      // the file being read is not at fault, so skipping it would not help
  bool lacks_binary = false;  // the file may be good, but cannot be read without its program
};

class Error : public std::exception {
 public:
  explicit Error(Message message) : message_(std::move(message)), text_(message_.text()) {}

  template <class... Args>
  Error(const Diagnostic& kind, Place place, fmt::format_string<Args...> format, Args&&... args)
      : Error(Message(kind, place, format, std::forward<Args>(args)...)) {}

  template <class... Args>
  Error(const Diagnostic& kind, fmt::format_string<Args...> format, Args&&... args)
      : Error(Message(kind, format, std::forward<Args>(args)...)) {}

  // The same error, with "CONTEXT: " before its text.
  [[nodiscard]] Error within(std::string_view context) const;

  [[nodiscard]] Error about(std::string_view what) const { return Error(Message(message_).about(what)); }
  [[nodiscard]] Error in_part(std::string_view name) const { return Error(Message(message_).in_part(name)); }

  [[nodiscard]] Error fatal() && {
    message_.is_fatal = true;
    return std::move(*this);
  }

  [[nodiscard]] const Message& message() const { return message_; }
  [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }

 private:
  Message message_;
  std::string text_;
};

// A binary file that contradicts itself.
template <class... Args>
Error damaged(Place place, fmt::format_string<Args...> format, Args&&... args) {
  return Error(diag::damaged_file, place, format, std::forward<Args>(args)...);
}

// A text file that breaks its grammar.
template <class... Args>
Error malformed(Place place, fmt::format_string<Args...> format, Args&&... args) {
  return Error(diag::malformed_text, place, format, std::forward<Args>(args)...);
}

// Returns the message for the exception being handled, whether profuse or a library threw it. Call it only in
// a catch block.
Message message_of_current_exception();

// The system's description of an errno value.
std::string describe_errno(int code);

}  // namespace profuse
