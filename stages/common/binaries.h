// Finding the binary that a profile was taken from, by its build id.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "formats/elf/file.h"
#include "stages/common/waits.h"

namespace profuse {

struct BinarySearch {
  std::vector<std::string> paths;
  std::vector<std::string> directories;  // laid out as .build-id/XX/REST.debug
  bool asks_debuginfod = false;
};

// Safe to use from any thread.
class BinaryFinder {
 public:
  // Throws an Error if a path is not an ELF file, or a directory is missing. A binary's compressed
  // sections may expand to `memory_limit` bytes.
  explicit BinaryFinder(BinarySearch search, u64 memory_limit = saturated);

  [[nodiscard]] bool was_named(std::string_view build_id) const;

  [[nodiscard]] std::span<const std::string> named_paths() const { return search_.paths; }

  // Returns the first file with this id for which `is_useful` holds, searching the named binaries and their
  // debug links, then the directories, then the debuginfod servers. If there is none, it returns a named
  // binary with this id, so that the caller can report what is wrong with it, or else null. If a server
  // failed, it throws an Error instead, since that server may have had the file.
  [[nodiscard]] std::unique_ptr<elf::File> open(std::string_view build_id,
                                                const std::function<bool(const elf::File&)>& is_useful) const;

  // Returns the shared libraries that a binary was linked with, from the file or from one of its aliases.
  [[nodiscard]] static std::vector<std::string> needed_by(const elf::File& file);

  // Describes where binaries were looked for, with "; " after each place, for the message that one was not
  // found.
  [[nodiscard]] std::string describe_search() const;
  // Lists the ids below `message`, each once, as llvm-profdata does.
  [[nodiscard]] static Message with_ids(Message message, std::span<const std::string_view> build_ids);

 private:
  struct Named {
    std::string path;
    std::string build_id;
    std::string debug_link;
  };

  [[nodiscard]] std::vector<std::string> local_candidates(std::string_view build_id) const;

  BinarySearch search_;
  u64 memory_limit_;
  std::vector<Named> named_;
};

// Caches a value made from each build id's binary, or the exception that making it threw. Safe to use from
// any thread.
template <class Value>
class ByBuildId {
 public:
  explicit ByBuildId(WaitTimer waits) : waits_(waits) {}

  // Returns the value for an id. The first request calls make(), which returns a unique_ptr that may be null.
  template <class Make>
  Value* get(std::string_view build_id, const Make& make) {
    Entry& entry = [&]() -> Entry& {
      const std::scoped_lock lock(mutex_);
      return entries_[std::string(build_id)];
    }();
    const std::unique_lock lock = waits_.lock(entry.mutex, Wait::first_decode);
    try {
      if (!std::exchange(entry.was_tried, true)) entry.value = make();
    } catch (...) {
      entry.failure = std::current_exception();
    }
    if (entry.failure) std::rethrow_exception(entry.failure);
    return entry.value.get();
  }

 private:
  struct Entry {
    std::mutex mutex;
    bool was_tried = false;
    std::unique_ptr<Value> value;
    std::exception_ptr failure;
  };

  WaitTimer waits_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace profuse
