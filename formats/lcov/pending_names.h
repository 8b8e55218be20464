// Gives records their pooled names, many at a time.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "formats/common/name.h"

namespace profuse::lcov {

using Intern = std::function<std::vector<const Name*>(std::span<const std::string_view>)>;

// The names for one list of records. They are pooled together at the end, which is faster.
struct PendingNames {
  void add(std::string_view text, size_t record) {
    texts.push_back(text);
    records.push_back(static_cast<u32>(record));
  }

  template <class Record>
  void resolve(std::vector<Record>& list, const Name* Record::* member, const Intern& intern) const {
    if (texts.empty()) return;
    const std::vector<const Name*> names = intern(texts);
    for (size_t i = 0; i < names.size(); ++i) list[records[i]].*member = names[i];
  }

  std::vector<std::string_view> texts;
  std::vector<u32> records;
};

}  // namespace profuse::lcov
