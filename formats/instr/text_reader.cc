#include <algorithm>
#include <cctype>
#include <limits>

#include "formats/common/text.h"
#include "formats/instr/text.h"

namespace profuse::instr {
namespace {

enum class Radix : bool { decimal, any };

std::optional<u64> parse(std::string_view text, Radix radix) {
  return radix == Radix::any ? parse_c_number(trim(text)) : parse_number(trim(text));
}

// Removes and returns the next line that is neither blank nor a comment.
std::string_view take_item(std::string_view& rest) {
  while (!rest.empty()) {
    const std::string_view line = trim_end(take_line(rest));
    if (!line.empty() && line.front() != '#') return line;
  }
  return rest;
}

class TextReader {
 public:
  TextReader(std::string_view text, const Limits& limits, RecordList& out)
      : text_(text), rest_(text), next_(take_item(rest_)), limits_(&limits), out_(&out) {}

  void read() {
    try {
      while (next_.starts_with(':')) read_flag();
      while (!next_.empty()) read_record();
    } catch (const Error& error) {
      throw placed_at_line_of(text_, taken_, error);
    }
  }

 private:
  std::string_view take(const char* what) {
    if (next_.empty()) throw Error(diag::truncated_file, "truncated file: {} should follow", what);
    return taken_ = std::exchange(next_, take_item(rest_));
  }

  static u64 number_in(std::string_view text, const char* what, Radix radix = Radix::decimal,
                       u64 most = saturated) {
    const std::optional<u64> number = parse(text, radix);
    if (!number || *number > most)
      throw malformed({}, "'{}' should be {}: a whole number up to {}", excerpt(text), what, most)
          .in_part(what);
    return *number;
  }
  u64 number(const char* what, Radix radix = Radix::decimal, u64 most = saturated) {
    return number_in(take(what), what, radix, most);
  }

  void read_flag() {
    const std::string name = in_lower_case(take("a flag").substr(1));
    u64& flags = out_->flags;
    if (name == "ir") {
      flags |= flag::ir;
    } else if (name == "csir") {
      flags |= flag::ir | flag::context_sensitive;
    } else if (name == "entry_first") {
      flags |= flag::entry_first;
    } else if (name == "not_entry_first") {
      flags &= ~flag::entry_first;
    } else if (name == "instrument_loop_entries") {
      flags |= flag::loop_entries;
    } else if (name == "single_byte_coverage") {
      flags |= flag::byte_coverage;
    } else if (name == "temporal_prof_traces") {
      flags |= flag::temporal;
      read_traces();
    } else if (name != "fe") {
      throw Error(diag::unknown_flag,
                  "invalid instrumentation profile data (bad header): the flag '{}' is unknown",
                  excerpt(taken_));
    }
  }

  void read_traces() {
    u64 count = number("the number of traces", Radix::any);
    add_to(out_->traces.stream_size, number("the traces' stream size", Radix::any));
    for (; count > 0; --count) {
      Trace& trace = out_->traces.sample.emplace_back(Trace{number("a trace's weight", Radix::any)});
      for (const std::string_view name : split(take("a trace"), ",")) {
        if (!trim(name).empty()) trace.functions.push_back(md5_hash(trim(name)));
      }
    }
  }

  // A function's name may start with $ too, as Swift's do. But no digit comes next, and its hash follows.
  [[nodiscard]] bool is_at_bitmap() const {
    if (!next_.starts_with('$')) return false;
    std::string_view after = rest_;
    return parse_number(trim(next_.substr(1)).substr(0, 1)) || !parse(take_item(after), Radix::any);
  }

  void read_record() {
    constexpr u64 max_items = std::numeric_limits<u32>::max();
    ListedRecord& record = out_->records.emplace_back(ListedRecord{take("a name")});
    limits_->check_name(record.name);
    if (record.name.find('\0') != std::string_view::npos) throw malformed({}, "a name holds a NUL byte");
    record.hash = number("a function hash", Radix::any);
    record.counters = static_cast<u32>(number("the number of counters", Radix::decimal, max_items));
    if (record.counters == 0) throw malformed({}, "number of counters is zero");
    for (u32 i = 0; i < record.counters; ++i) out_->counts.push_back(number("a count"));

    if (is_at_bitmap()) {
      record.bitmap_size =
          static_cast<u32>(number_in(take("a bitmap").substr(1), "a bitmap's size", Radix::any, max_items));
      for (u32 i = 0; i < record.bitmap_size; ++i)
        out_->bitmaps.push_back(static_cast<u8>(number("a bitmap byte", Radix::any, 255)));
    }
    if (!parse(next_, Radix::decimal)) return;
    const u64 kinds = number("the number of value kinds", Radix::decimal, value_kinds);
    if (kinds == 0)
      throw malformed({}, "the number of value kinds is zero").in_part("the number of value kinds");
    for (u64 i = 0; i < kinds; ++i) read_sites(record);
  }

  void read_sites(ListedRecord& record) {
    const auto kind = static_cast<u16>(number("a value kind", Radix::decimal, value_kinds - 1));
    if (record.sites[kind] != 0) throw malformed({}, "value kind {} is repeated", kind);
    record.sites[kind] = static_cast<u16>(
        number("the number of value sites", Radix::decimal, std::numeric_limits<u16>::max()));
    for (u16 site = 0; site < record.sites[kind]; ++site) {
      for (u64 values = number("the number of values"); values > 0; --values) {
        const std::string_view line = take("a value");
        const size_t colon = line.rfind(':');
        if (colon == std::string_view::npos) throw malformed({}, "'{}' should be VALUE:COUNT", excerpt(line));
        out_->values.push_back({static_cast<u32>(out_->records.size() - 1),
                                {{kind, site},
                                 value_of(line.substr(0, colon), kind),
                                 number_in(line.substr(colon + 1), "a count")}});
      }
    }
  }

  u64 value_of(std::string_view text, u16 kind) {
    if (kind == memory_size) return number_in(text, "a size");
    if (text == unknown_target) return 0;
    if (text.empty()) throw malformed({}, "a target has no name").in_part("a target");
    if (kind == vtable && text.find('\1') == std::string_view::npos) out_->vtable_names.emplace_back(text);
    return md5_hash(text);
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view next_;
  std::string_view taken_ = text_;
  const Limits* limits_;
  RecordList* out_;
};

}  // namespace

bool looks_like_text(std::string_view bytes) {
  std::string_view rest = without_utf8_mark(bytes);
  const std::string_view first = take_item(rest);
  if (first.empty()) return !trim(without_utf8_mark(bytes)).empty();
  if (first.find('\0') != std::string_view::npos) return false;
  if (first.starts_with(':') && first.find(':', 1) == std::string_view::npos) return true;
  return trim(rest).starts_with("# Func Hash:") || parse(take_item(rest), Radix::any).has_value();
}

void read_text(std::string_view bytes, const Limits& limits, RecordList& out) {
  out.clear();
  TextReader(without_byte_order_mark(bytes), limits, out).read();
}

bool is_writable_as_text(std::string_view name) {
  return !name.empty() && name.front() != '#' && name.front() != ':' &&
         name.find('\n') == std::string_view::npos && !is_blank(name.back()) && !parse(name, Radix::decimal);
}

}  // namespace profuse::instr
