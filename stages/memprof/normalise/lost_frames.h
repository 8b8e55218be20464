// The frames of one dump that could not be symbolised, and which of them deserve a warning.
//
// Every process has frames in the C and C++ libraries and in the loader. Nobody recompiles those with a
// profile, so they get no warning. A dump does not name its modules, but it lists them in load order: the
// program, the kernel's vDSO, any preloaded libraries, those that the program was linked with, then the rest.
#pragma once

#include "stages/memprof/normalise/modules.h"

namespace profuse::memprof {

class LostFrames {
 public:
  explicit LostFrames(const Dump& dump) : dump_(&dump), counts_(dump.segments.size()) {}

  // Segments are given by their index in the dump. `module` is null if the segment's binary was not found.
  void add(size_t segment, const Module* module, bool is_context_kept);
  // Records that a debuginfod server failed, so the segment's binary may exist although it was not found.
  void set_failure(size_t segment, std::string cause) { counts_[segment].failure = std::move(cause); }
  // Records the segment that calls main, which is the C library's.
  void set_caller_of_main(size_t segment) { caller_of_main_ = segment; }

  // Appends at most one warning for each module. `program` is null if it was not found.
  void warn(const Module* program, std::vector<Message>& warnings) const;

 private:
  struct Count {
    const Module* module = nullptr;
    u64 frames = 0;
    u64 in_kept_contexts = 0;
    std::string failure;
  };

  [[nodiscard]] std::string_view name_of(size_t segment, std::span<const std::string> needed) const;
  [[nodiscard]] bool is_loader(size_t segment) const;

  const Dump* dump_;
  std::vector<Count> counts_;
  std::optional<size_t> caller_of_main_;
};

}  // namespace profuse::memprof
