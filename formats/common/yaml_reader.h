// Reads a YAML document of a known schema, front to back, with libyaml and no tree.
//
//   in.map(required("bid", block.id), optional("calls", [&] { in.list([&] { ... }); }));
#pragma once

#include <limits>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "formats/common/error.h"

namespace profuse::diag {
inline constexpr Diagnostic missing_key{"missing-key", "the file is truncated or damaged; make it again"};
}  // namespace profuse::diag

namespace profuse::yaml {

// A key, and where its value goes: an integer, a bool, a string, or a function that reads it.
template <class Target>
struct Field {
  std::string_view key;
  Target&& target;  // NOLINT(*-avoid-const-or-ref-data-members): lives for one call of map()
  bool is_required;
};

template <class Target>
Field<Target> required(std::string_view key, Target&& target) {
  return {key, std::forward<Target>(target), true};
}

template <class Target>
Field<Target> optional(std::string_view key, Target&& target) {
  return {key, std::forward<Target>(target), false};
}

// The first line that is not blank, a comment or the "---" that opens a document. Empty if there is none.
std::string_view first_content_line(std::string_view text);

class Reader {
 public:
  // Opens the text's first document.
  explicit Reader(std::string_view text);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  Reader(Reader&&) = delete;
  Reader& operator=(Reader&&) = delete;
  ~Reader();

  // Checks that the text ends here, and returns whether it had the end marker "...".
  bool finish();

  // Returns the place of the next thing to be read.
  [[nodiscard]] Place place() const;
  [[nodiscard]] bool at_list() const;

  std::string text();
  u64 number(u64 most = std::numeric_limits<u64>::max());
  bool boolean();

  // Calls item() for each item. A missing value is an empty list.
  template <class Item>
  void list(const Item& item) {
    if (!begin_list()) return;
    while (!end_list()) item();
  }

  // Calls value(key) for each key.
  template <class Value>
  void each_key(const Value& value) {
    begin_map();
    while (!end_map()) value(text());
  }

  // Reads a map whose keys may come in any order. Unknown keys are skipped, and listed in `unknown_keys`.
  template <class... Targets>
  void map(Field<Targets>... fields) {
    const Place start = place();
    u64 seen = 0;
    each_key([&](const std::string& key) {
      u64 bit = 1;
      const auto take = [&](auto& field) {
        if (field.key != key) return bit <<= 1U, false;
        if ((seen & bit) != 0) throw malformed(place(), "the key '{}' appears twice", key);
        seen |= bit;
        read(field.target);
        return true;
      };
      if (!(take(fields) || ...)) skip_unknown(key);
    });
    const auto check = [&](auto& field) {
      if (field.is_required && (seen & 1U) == 0) fail_missing(start, field.key);
      seen >>= 1U;
    };
    (check(fields), ...);
  }

  template <class Target>
  void read(Target& target) {
    if constexpr (std::is_same_v<Target, bool>) {
      target = boolean();
    } else if constexpr (std::is_integral_v<Target>) {
      target = static_cast<Target>(number(std::numeric_limits<Target>::max()));
    } else if constexpr (std::is_same_v<Target, std::string>) {
      target = text();
    } else {
      target();
    }
  }

  std::set<std::string> unknown_keys;

 private:
  struct Parser;

  bool begin_list();
  bool end_list();
  void begin_map();
  bool end_map();
  void skip_unknown(const std::string& key);
  [[noreturn]] static void fail_missing(Place place, std::string_view key);

  std::unique_ptr<Parser> parser_;
};

}  // namespace profuse::yaml
