// A profile as people read it: records in the order of their names, and names in place of hashes.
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

  // Of a function or a vtable. Empty if the profile has no such name.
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
