// An instrumentation profile as its files store it, with what a merge would forget.
#pragma once

#include <memory>
#include <set>

#include "formats/instr/directory.h"
#include "stages/instr/inspect/records.h"

namespace profuse::instr {

struct Description {
  // Appends another file's.
  void add(Description more);

  [[nodiscard]] bool is_ir() const { return (flags & flag::ir) != 0; }
  // An IR profile can have plain and context-sensitive records, whose counts do not add up.
  [[nodiscard]] bool is_in_part(const StoredRecord& record, bool of_context_sensitive) const {
    return !is_ir() || is_context_sensitive(record.hash) == of_context_sensitive;
  }
  // Returns the names that the value sites and the traces refer to.
  [[nodiscard]] Directory directory() const;

  u64 flags = 0;
  u64 version = 0;  // 0 for text; for a raw profile the whole word, with its flags
  StoredRecords records;
  std::vector<std::string> binary_ids;
  std::set<std::string, std::less<>> other_names;  // of vtables, and of targets that have no record
  Traces traces;
  std::vector<std::shared_ptr<const void>> owners;  // of the records' names
  bool is_raw = false;
};

}  // namespace profuse::instr
