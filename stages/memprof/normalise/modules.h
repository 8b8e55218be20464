// The binaries that raw heap dumps were taken from, and what their addresses mean.
#pragma once

#include <atomic>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "formats/elf/symboliser.h"
#include "formats/memprof/profile.h"
#include "formats/memprof/raw.h"
#include "stages/common/binaries.h"

namespace profuse::memprof {

// The frames at one address: its function, then those that it was inlined into. `frames` is empty if the
// address is to be left out of stacks.
struct InlineStack {
  Stack frames;
  std::vector<std::string_view> names;  // of the frames' functions
  bool lacks_decl_lines = false;        // its debug info lacks the lines on which functions start
  bool is_lost = false;                 // it has no debug info, and is not the runtime's
};

// An executable or shared library. Safe to use from any thread.
class Module {
 public:
  Module(std::unique_ptr<elf::File> file, u32 number, WaitTimer waits);

  [[nodiscard]] const std::string& path() const { return file_->path(); }
  // Returns a number that is unique within the job.
  [[nodiscard]] u32 number() const { return number_; }
  [[nodiscard]] std::span<const std::string> needed_libraries() const { return needed_; }
  const InlineStack& inline_stack_at(u64 address);
  // Resolves the addresses in parallel. It leaves any Error for inline_stack_at to throw.
  void resolve(std::vector<u64> addresses);

 private:
  bool is_runtime_symbol_at(u64 address);

  std::unique_ptr<elf::File> file_;
  size_t readers_;
  elf::Symboliser symboliser_;
  std::vector<std::string> needed_;
  u32 number_;
  WaitTimer waits_;
  std::atomic<size_t> next_start_ = 0;
  std::mutex mutex_;
  absl::node_hash_map<u64, InlineStack> inline_stacks_;
  std::optional<std::vector<elf::Symbol>> runtime_symbols_;
};

// Safe to use from any thread.
class Modules {
 public:
  explicit Modules(const BinaryFinder& finder, WaitTimer waits = {})
      : finder_(&finder), waits_(waits), modules_(waits) {}

  [[nodiscard]] const BinaryFinder& finder() const { return *finder_; }
  // Returns the module with this build id, or null if its binary is not found.
  Module* find(std::string_view build_id);

 private:
  const BinaryFinder* finder_;
  WaitTimer waits_;
  ByBuildId<Module> modules_;
  std::atomic<u32> opened_ = 0;
};

}  // namespace profuse::memprof
