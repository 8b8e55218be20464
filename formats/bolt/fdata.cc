#include "formats/bolt/fdata.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic control_character{"control-character",
                                       "fields are separated by spaces, and lines end in LF or CRLF"};
constexpr Diagnostic fdata_lines_joined{
    "fdata-lines-joined",
    "two lines have run together, or a name has a space with no backslash before it; if several processes "
    "wrote this file, instrument with `--instrumentation-file-append-pid`"};
constexpr Diagnostic repeated_fdata_header{"repeated-fdata-header",
                                           "if files were joined, give each as an input of its own"};
}  // namespace profuse::diag

namespace profuse::bolt {
namespace {

constexpr std::string_view no_lbr = "no_lbr";
constexpr std::string_view no_brstack = "no_brstack";
constexpr std::string_view bolted = "boltedcollection";
constexpr u8 last_type = 5;

// Skips, eight bytes at a time, words that hold no space, control character or backslash.
size_t skip_plain_words(std::string_view line, size_t i) {
  constexpr u64 ones = 0x0101010101010101;
  const auto has_byte_below = [](u64 word, u8 limit) {
    return ((word - limit * ones) & ~word & 0x80 * ones) != 0;
  };
  for (; i + sizeof(u64) <= line.size(); i += sizeof(u64)) {
    const u64 word = load<u64>(&line[i]);
    if (has_byte_below(word, ' ' + 1) || has_byte_below(word ^ '\\' * ones, 1)) break;
  }
  return i;
}

// A line split at its spaces. No valid line has more than eight fields, so any others are only counted.
struct Fields {
  explicit Fields(std::string_view line) {
    for (size_t i = 0; i < line.size(); ++i) {
      if (line[i] == ' ') continue;
      const size_t start = i;
      for (i = skip_plain_words(line, i); i < line.size() && line[i] != ' '; ++i) {
        if (line[i] == '\\' && i + 1 < line.size()) ++i;
        if (static_cast<u8>(line[i]) < ' ') fail_control(line[i]);
      }
      if (count < first.size()) first.at(count) = line.substr(start, i - start);
      ++count;
    }
  }

  [[noreturn]] static void fail_control(char byte) {
    if (byte == '\0') {
      throw Error(diag::truncated_file, "the line has NUL bytes, as a file has that was never fully written");
    }
    throw Error(diag::control_character, "the line has the control character {:#04x}", static_cast<u8>(byte));
  }

  std::array<std::string_view, 8> first;
  size_t count = 0;
};

bool is_header_line(std::string_view line) {
  const std::string_view word = line.substr(0, line.find(' '));
  return word == no_lbr || word == no_brstack || line == bolted;
}

std::string events_of(std::string_view line) {
  std::string events;
  for (const char c : trim(line.substr(std::min(line.find(' '), line.size())))) {
    if (static_cast<u8>(c) < ' ') Fields::fail_control(c);
    if (c != ' ' || events.back() != ' ') events += c;
  }
  return events;
}

void check_repeated_header(std::string_view line, const FdataHeader& header) {
  if (line == bolted ? header.is_bolted : header.mode != Mode::branches && events_of(line) == header.events)
    return;
  throw Error(diag::repeated_fdata_header,
              "the header '{}' stands among the records, and is not the file's own", excerpt(line));
}

bool is_sample_line(std::string_view line) {
  return !line.empty() && line.front() >= '0' && line.front() <= '2';
}

// Returns whether every sample line has three fields. One such line proves nothing, because it is more often
// a sample that lost its count.
bool has_only_samples_without_offsets(std::string_view body) {
  bool has_any = false;
  while (!body.empty()) {
    const bool is_last_unended = body.find('\n') == std::string_view::npos;
    const std::string_view line = trim(take_line(body));
    if (!is_sample_line(line)) continue;
    const bool is_plain = std::ranges::none_of(line, [](char c) { return static_cast<u8>(c) < ' '; });
    if (is_last_unended || !is_plain || Fields(line).count != 3) return false;
    has_any = true;
  }
  return has_any;
}

u8 read_type(std::string_view field) {
  if (field.size() != 1 || field.front() < '0' || field.front() > '0' + last_type) {
    throw malformed({}, "'{}' is not a location type, which is a digit from 0 to {}", excerpt(field),
                    last_type);
  }
  return static_cast<u8>(field.front() - '0');
}

Location read_location(const Fields& fields, size_t first) {
  const std::string_view offset = fields.first.at(first + 2);
  const std::optional<u64> number = parse_number(offset, 16);
  if (!number) throw malformed({}, "'{}' is not an offset, which is hexadecimal without 0x", excerpt(offset));
  return {fields.first.at(first + 1), *number, read_type(fields.first.at(first))};
}

u64 read_count(std::string_view field) {
  const std::optional<u64> number = parse_number(field);
  if (!number) throw malformed({}, "'{}' is not a count, which is a whole number below 2^64", excerpt(field));
  return *number;
}

struct Shape {
  const char* name;
  size_t fields;
  size_t counts;
};

Shape shape_of(u8 type, Mode mode) {
  if (is_memory_type(type)) return {"memory", 7, 1};
  if (mode == Mode::branches) return {"branch", 8, 2};
  return {"sample", mode == Mode::samples ? 4U : 3U, 1};
}

[[noreturn]] void fail_field_count(size_t count, const Shape& shape) {
  Diagnostic kind = count < shape.fields ? diag::truncated_file : diag::fdata_lines_joined;
  if (shape.fields == 8 && count == 4) kind = diag::fdata_header_missing;
  throw Error(kind, "malformed {} line: it has {}, but needs {}", shape.name, plural(count, "field"),
              shape.fields);
}

void write_number(std::string& out, u64 number, int base, char after) {
  std::array<char, 21> text{};
  char* end = std::to_chars(text.begin(), text.end() - 1, number, base).ptr;
  *end++ = after;
  out.append(text.data(), end);
}

}  // namespace

bool looks_like_fdata(std::string_view bytes) {
  const std::string_view text = trim(without_utf8_mark(bytes));
  if (text.empty() || text.starts_with(no_lbr) || text.starts_with(no_brstack) || text.starts_with(bolted))
    return true;
  return text.front() >= '0' && text.front() <= '9' && (text.size() == 1 || text[1] == ' ');
}

FdataText read_fdata_header(std::string_view bytes) {
  FdataText text{{}, without_byte_order_mark(bytes)};
  FdataHeader& header = text.header;
  for (std::string_view rest = text.body; !rest.empty(); text.body = rest) {
    const std::string_view line = trim(take_line(rest));
    if (line == bolted) {
      header.is_bolted = true;
    } else if (is_header_line(line) && header.mode == Mode::branches) {
      header.mode = Mode::samples;
      header.events = at_line_of(bytes, line, [&] { return events_of(line); });
    } else if (!line.empty()) {
      break;
    }
  }
  if (header.mode == Mode::samples && has_only_samples_without_offsets(text.body)) {
    header.mode = Mode::samples_without_offsets;
  }
  return text;
}

std::optional<Line> read_fdata_line(std::string_view line, const FdataHeader& header) {
  const std::string_view content = trim(line);
  if (content.empty()) return std::nullopt;
  if (is_header_line(content)) {
    check_repeated_header(content, header);
    return std::nullopt;
  }
  const Fields fields(content);
  const u8 type = read_type(fields.first.front());
  const Shape shape = shape_of(type, header.mode);
  if (fields.count != shape.fields) fail_field_count(fields.count, shape);

  Line read;
  const size_t key_fields = shape.fields - shape.counts;
  read.from = key_fields >= 3 ? read_location(fields, 0) : Location{fields.first[1], 0, type};
  if (key_fields == 6) {
    read.to = read_location(fields, 3);
    if (is_memory_type(read.to.type) != is_memory_type(type)) {
      throw malformed({}, "location types {} and {} do not go together: only one is of memory", type,
                      read.to.type);
    }
  }
  if (shape.counts == 2) read.counts.mispredicted = read_count(fields.first.at(key_fields));
  read.counts.count = read_count(fields.first.at(shape.fields - 1));
  read.key_size = static_cast<size_t>(fields.first.at(key_fields).data() - line.data());
  return read;
}

std::optional<size_t> guess_key_size(std::string_view line, Mode mode) {
  line = trim_end(line);
  if (line.empty()) return std::nullopt;
  size_t space = line.rfind(' ');
  if (mode == Mode::branches && is_sample_line(line) && space != std::string_view::npos) {
    space = trim_end(line.substr(0, space)).rfind(' ');
  }
  return space == std::string_view::npos ? std::nullopt : std::optional(space + 1);
}

std::optional<Counts> take_counts(std::string_view& rest, char line_start, Mode mode) {
  if (line_start < '0' || line_start > '0' + last_type) return std::nullopt;
  std::string_view left = rest;
  Counts counts;
  if (shape_of(static_cast<u8>(line_start - '0'), mode).counts == 2) {
    const std::optional<u64> mispredicted = take_decimal(left);
    if (!mispredicted) return std::nullopt;
    counts.mispredicted = *mispredicted;
    while (left.starts_with(' ')) left.remove_prefix(1);
  }
  const std::optional<u64> count = take_decimal(left);
  while (left.starts_with(' ') || left.starts_with('\r')) left.remove_prefix(1);
  if (!count || !left.starts_with('\n')) return std::nullopt;
  counts.count = *count;
  rest = left.substr(1);
  return counts;
}

void write_fdata_header(std::string& out, const FdataHeader& header, bool bolted_first) {
  const std::string bolted_line = header.is_bolted ? fmt::format("{}\n", bolted) : "";
  const std::string mode_line =
      header.mode == Mode::branches
          ? ""
          : fmt::format("{}{}{}\n", no_lbr, header.events.empty() ? "" : " ", header.events);
  out += bolted_first ? bolted_line + mode_line : mode_line + bolted_line;
}

void write_fdata_line(std::string& out, const Location& from, const Location& to, Counts counts, Mode mode) {
  const Shape shape = shape_of(from.type, mode);
  const auto write_location = [&](const Location& location) {
    write_number(out, location.type, 10, ' ');
    (out += location.name) += ' ';
    if (shape.fields > 3) write_number(out, location.offset, 16, ' ');
  };
  write_location(from);
  if (shape.fields > 4) write_location(to);
  if (shape.counts == 2) write_number(out, counts.mispredicted, 10, ' ');
  write_number(out, counts.count, 10, '\n');
}

}  // namespace profuse::bolt
