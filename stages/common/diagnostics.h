// Collects a job's diagnostics in such a way that what is printed never depends on thread timing.
#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <vector>

#include "formats/common/error.h"

namespace profuse {

// Records `input` for `key`, unless an earlier input already has that key.
template <class Key>
void keep_first(std::map<Key, InputIndex>& firsts, const std::type_identity_t<Key>& key, InputIndex input) {
  InputIndex& first = firsts.try_emplace(key, input).first->second;
  first = std::min(first, input);
}

// Returns the entries with the two lowest keys, that of the earlier input first. `firsts` must have at least
// two.
template <class Key>
auto first_conflict(const std::map<Key, InputIndex>& firsts) {
  const auto a = firsts.begin();
  const auto b = std::next(a);
  return b->second < a->second ? std::pair(b, a) : std::pair(a, b);
}

enum class Severity : u8 {
  detail,  // nothing a consumer needs was lost; shown on request
  note,    // what an option did
  warning,
  error,
};

struct DiagnosticEntry {
  InputIndex input = no_input;
  Message message;
  InputIndex other_input = no_input;  // the input with which `input` conflicts
};

// The diagnostics with one id: how many there were, and the first few in input order.
struct DiagnosticGroup {
  Severity severity = Severity::error;
  u64 count = 0;
  std::vector<DiagnosticEntry> examples;
};

// Safe to add to from any thread.
class Diagnostics {
 public:
  using Test = bool (*)(const Diagnostic&);

  // If `lists_every` holds for a diagnostic, its group keeps up to 100,000 examples.
  explicit Diagnostics(Test lists_every = nullptr) : lists_every_(lists_every) {}

  void detail(Message message) { add(Severity::detail, {no_input, std::move(message)}); }
  void note(Message message, InputIndex input = no_input) {
    add(Severity::note, {input, std::move(message)});
  }
  void warn(Message message, InputIndex input = no_input) {
    add(Severity::warning, {input, std::move(message)});
  }
  // Like warn, but only the first message with this id is shown, followed by the number of the others.
  void warn_once(Message message, InputIndex input = no_input) {
    add(Severity::warning, {input, std::move(message)}, 1);
  }
  void error(Message message, InputIndex input = no_input) {
    add(Severity::error, {input, std::move(message)});
  }
  void conflict(Message message, InputIndex a, InputIndex b, Severity severity = Severity::error) {
    add(severity, {std::min(a, b), std::move(message), std::max(a, b)});
  }

  [[nodiscard]] bool has_errors() const;
  [[nodiscard]] bool has_fatal_errors() const;

  // Returns notes, warnings, conflicts and then other errors, each in the order of their first inputs.
  [[nodiscard]] std::vector<DiagnosticGroup> groups() const;

 private:
  void add(Severity severity, DiagnosticEntry entry, size_t max_examples = 5);

  struct InInputOrder {
    bool operator()(const DiagnosticEntry& a, const DiagnosticEntry& b) const;
  };
  struct Group {
    u64 count = 0;
    std::multiset<DiagnosticEntry, InInputOrder> examples;
  };

  Test lists_every_;
  mutable std::mutex mutex_;
  std::map<std::tuple<Severity, std::string_view, std::vector<std::string>>, Group> groups_;
};

}  // namespace profuse
