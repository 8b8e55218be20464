#include <limits>

#include "formats/common/text.h"
#include "formats/sample/text.h"

namespace profuse::sample::text {
namespace {

// Removes the number that `text` starts with, and returns whether there was one that fits in T.
template <class T>
bool take_number(std::string_view& text, T& number) {
  const std::optional<u64> taken = take_decimal(text);
  if (!taken || *taken > std::numeric_limits<T>::max()) return false;
  number = static_cast<T>(*taken);
  return true;
}

// Removes ":NUMBER" from the end.
std::optional<u64> take_last_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  const std::optional<u64> number =
      colon == std::string_view::npos ? std::nullopt : parse_number(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

std::optional<Location> take_location(std::string_view& text) {
  u32 line = 0;
  u32 discriminator = 0;
  if (!take_number(text, line)) return std::nullopt;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    if (!take_number(text, discriminator)) return std::nullopt;
  }
  return location_at(line, discriminator);
}

void skip_spaces(std::string_view& text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
}

// Removes "NAME:COUNT" and the spaces after it.
bool take_named_count(std::string_view& text, std::string_view& name, u64& count) {
  for (size_t colon = text.find(':', 1); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    std::string_view rest = text.substr(colon + 1);
    if (!take_number(rest, count) || (!rest.empty() && rest.front() != ' ')) continue;
    name = text.substr(0, colon);
    skip_spaces(text = rest);
    return true;
  }
  return false;
}

class TextReader {
 public:
  TextReader(const Limits& limits, Records& out) : limits_(&limits), out_(&out) {}

  void read_line(std::string_view line) {
    line_ = line = trim_end(line);
    skip_spaces(line);
    if (line.empty() || line.front() == '#') return;
    const size_t depth = line_.size() - line.size();
    close_to(depth);
    if (depth == 0) {
      read_function(line);
    } else if (open_.empty()) {
      fail("a function's NAME:TOTAL:HEAD, with no indent");
    } else if (line.front() == '!') {
      read_metadata(line);
    } else {
      read_body_line(line);
    }
  }

  void close_to(size_t depth) {
    for (; open_.size() > depth; open_.pop_back()) out_->close(open_.back());
  }

 private:
  [[noreturn]] void fail(const char* expected) const {
    constexpr size_t longest_quoted = 1000;
    const size_t depth = line_.find_first_not_of(' ');
    const std::string_view indented_part = line_[depth] == '!' ? "metadata" : "body";
    throw malformed({}, "'{}' should be {}", excerpt(line_), expected)
        .about(line_.substr(0, longest_quoted))
        .in_part(depth == 0 ? "function" : indented_part);
  }

  u32 add_symbol(std::string_view name) {
    if (name.empty()) fail("a line in which no name is empty");
    limits_->check_name(name);
    out_->symbols.push_back(llvm_symbol(name));
    return static_cast<u32>(out_->symbols.size() - 1);
  }

  void read_function(std::string_view text) {
    const std::optional<u64> head = take_last_number(text);
    const std::optional<u64> total = take_last_number(text);
    if (!head || !total) fail("NAME:TOTAL:HEAD, or be indented with spaces");
    const auto first_caller = static_cast<u32>(out_->callers.size());
    if (text.starts_with('[') && text.ends_with(']')) text = read_callers(text.substr(1, text.size() - 2));
    open_.push_back(out_->open(0, add_symbol(text), *total));
    BodyHeader& header = out_->header_of(open_.back());
    header.head = *head;
    header.first_caller = first_caller;
    header.callers = static_cast<u32>(out_->callers.size()) - first_caller;
  }

  // Reads the callers of a context, and returns the function's own name.
  std::string_view read_callers(std::string_view context) {
    out_->traits |= trait::contexts;
    const std::vector<std::string_view> frames = split(context, " @ ");
    limits_->check_nesting(frames.size() - 1, {});
    for (const std::string_view frame : std::span(frames).first(frames.size() - 1)) {
      const size_t colon = frame.rfind(':');
      std::string_view rest = frame.substr(colon + 1);
      const std::optional<Location> location = take_location(rest);
      if (colon == std::string_view::npos || !location || !rest.empty())
        fail("a context of the form [CALLER:LOCATION @ NAME]");
      out_->callers.emplace_back(add_symbol(frame.substr(0, colon)), *location);
    }
    return frames.back();
  }

  void read_metadata(std::string_view text) {
    const size_t colon = std::min(text.find(':'), text.size() - 1);
    const std::string_view key = text.substr(0, colon + 1);
    const std::optional<u64> value = parse_number(trim(text.substr(colon + 1)));
    BodyHeader& header = out_->header_of(open_.back());
    if (text == "!Flat") {
      header.is_flat = true;
    } else if (key == "!CFGChecksum:" && value) {
      header.checksum = *value;
      out_->traits |= trait::probes;
    } else if (key == "!Attributes:" && value && *value >> 32U == 0) {
      header.attributes |= static_cast<u32>(*value);
      if ((*value & attribute::should_be_inlined) != 0) out_->traits |= trait::preinlined;
    } else {
      fail("!CFGChecksum: N, !Attributes: N or !Flat");
    }
  }

  void read_body_line(std::string_view text) {
    const std::optional<Location> location = take_location(text);
    if (!location || !text.starts_with(": ")) fail("LOCATION: and then a count or a callee");
    text.remove_prefix(1);
    skip_spaces(text);
    constexpr std::string_view vtables = "vtables ";
    std::string_view rest = text;
    if (u64 count = 0; take_number(rest, count) && (rest.empty() || rest.front() == ' ')) {
      out_->add(*location, count, Records::no_symbol, Kind::position);
      read_named_counts(rest, *location, Kind::target);
    } else if (text.starts_with(vtables)) {
      read_named_counts(text.substr(vtables.size()), *location, Kind::vtable);
    } else if (const std::optional<u64> total = take_last_number(text);
               total && !text.empty() &&
               (!is_digit(text.front()) || text.find(' ') == std::string_view::npos)) {
      limits_->check_nesting(open_.size(), {});
      open_.push_back(out_->open(*location, add_symbol(text), *total));
    } else {
      fail("LOCATION: COUNT, with a count that fits 64 bits, or LOCATION: CALLEE:TOTAL");
    }
  }

  void read_named_counts(std::string_view text, Location location, Kind kind) {
    for (skip_spaces(text); !text.empty();) {
      std::string_view name;
      u64 count = 0;
      if (!take_named_count(text, name, count)) fail("a line that ends in NAME:COUNT pairs");
      out_->add(location, count, add_symbol(name), kind);
    }
  }

  const Limits* limits_;
  Records* out_;
  std::string_view line_;
  std::vector<size_t> open_;  // the bodies that the next line may belong to, outermost first
};

}  // namespace

bool looks_like(std::string_view bytes) {
  for (std::string_view rest = without_utf8_mark(bytes); !rest.empty();) {
    std::string_view line = trim(take_line(rest));
    if (line.empty() || line.front() == '#') continue;
    return line.find('\0') == std::string_view::npos && take_last_number(line) && take_last_number(line);
  }
  return false;
}

void read(std::string_view bytes, const Limits& limits, Records& out) {
  out.clear();
  out.encoding = Encoding::text;
  if (const size_t nul = bytes.find('\0'); nul != std::string_view::npos)
    throw malformed(line_at(bytes, nul), "the text holds a NUL byte");
  TextReader reader(limits, out);
  for (std::string_view rest = without_byte_order_mark(bytes); !rest.empty();) {
    const std::string_view line = take_line(rest);
    at_line_of(bytes, line, [&] { reader.read_line(line); });
  }
  reader.close_to(0);
}

}  // namespace profuse::sample::text
