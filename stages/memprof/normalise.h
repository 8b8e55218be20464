// The normalise stage for raw heap dumps: from a process's addresses to stacks that mean the same in every
// run.
#pragma once

#include <span>

#include <absl/container/flat_hash_map.h>

#include "stages/memprof/normalise/modules.h"

namespace profuse::memprof {

struct ResolvedContext {
  u32 stack = 0;  // its index in the stack cache
  const Dump* dump = nullptr;
  const RawContext* context = nullptr;
};

// A cache of the stacks that one thread has symbolised. Once the load bias is subtracted, a stack's addresses
// are the same in every run, so one look-up replaces symbolising it again.
class StackCache {
 public:
  explicit StackCache(Modules& modules) : modules_(&modules) {}

  // Resolves the dumps' contexts, and adds new stacks to the cache. Contexts with no symbolised frame are
  // left out, and lost frames cause warnings. Throws an Error if a dump's program is not found, or if no
  // stack at all can be symbolised.
  std::vector<ResolvedContext> read(std::span<const Dump> dumps, std::vector<Message>& warnings);

  [[nodiscard]] size_t size() const { return stacks_.size(); }
  [[nodiscard]] std::span<const InlineStack* const> operator[](size_t index) const {
    return stacks_[index].inline_stacks;
  }
  [[nodiscard]] Stack frames_of(size_t index) const;
  [[nodiscard]] size_t memory() const { return memory_; }
  void forget() { *this = StackCache(*modules_); }

 private:
  struct Known {
    std::vector<const InlineStack*> inline_stacks;
    std::vector<const Module*> lost;  // the module of each frame that has no debug info
    const Module* module_without_decl_lines = nullptr;
    size_t main_depth = 0;  // the number of addresses in the key up to main's, or 0
  };
  class AddressSpace;

  void check_program(const Dump& dump, std::span<const Dump> all, std::vector<Message>& warnings);
  u32 find_or_learn(const RawContext& context, AddressSpace& space);

  Modules* modules_;
  absl::flat_hash_map<std::vector<u64>, u32> indexes_;
  std::vector<Known> stacks_;
  std::vector<u64> key_;
  size_t memory_ = 0;
};

}  // namespace profuse::memprof
