// An index of a profile for text output: its records sorted by name, and a map from name hashes to names.
#pragma once

#include <algorithm>
#include <span>

#include <absl/container/flat_hash_map.h>

#include "formats/instr/profile.h"

namespace profuse::instr {

class Directory {
 public:
  explicit Directory(const Profile& profile) {
    for (const std::vector<Record>& part : profile.parts) {
      for (const Record& record : part) {
        records_.push_back(&record);
        names_.emplace(record.name->hash, record.name->text);
      }
    }
    for (const std::string_view name : profile.vtable_names) names_.emplace(md5_hash(name), name);
    std::ranges::sort(records_, {},
                      [](const Record* record) { return std::tie(record->name->text, record->hash); });
  }

  [[nodiscard]] std::span<const Record* const> by_name() const { return records_; }

  // Returns the name of the function or vtable with this hash, or an empty string if the profile has none.
  [[nodiscard]] std::string_view name_of(u64 hash) const {
    const auto found = names_.find(hash);
    return found != names_.end() ? found->second : std::string_view();
  }

 private:
  std::vector<const Record*> records_;
  absl::flat_hash_map<u64, std::string_view> names_;
};

inline std::span<const SiteValue> values_at(const Record& record, Site site) {
  return std::ranges::equal_range(record.values, site, {}, &SiteValue::site);
}

}  // namespace profuse::instr
