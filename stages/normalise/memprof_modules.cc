#include "stages/normalise/memprof_modules.h"

#include "formats/common/name.h"

namespace profuse::memprof {
namespace {

// The profiler's own malloc and new are no part of the program's stacks.
bool is_in_runtime(std::string_view file) {
  file.remove_prefix(file.rfind('/') + 1);
  return file == "memprof_malloc_linux.cpp" || file == "memprof_interceptors.cpp" ||
         file == "memprof_new_delete.cpp";
}

Chain chain_of(const std::vector<elf::SourceFrame>& frames) {
  Chain chain;
  if (frames.empty() || frames.front().function.empty() || is_in_runtime(frames.front().file)) return chain;
  for (const elf::SourceFrame& frame : frames) {
    chain.names.push_back(canonical_name(frame.function));
    chain.frames.push_back(
        {md5_hash(chain.names.back()), frame.line - frame.function_line, frame.column, true});
  }
  chain.frames.back().is_inline = false;
  chain.is_thin =
      std::ranges::all_of(frames, [](const elf::SourceFrame& frame) { return frame.function_line == 0; });
  return chain;
}

}  // namespace

const Chain& Module::chain_at(u64 address) {
  const std::unique_lock lock = lock_of(mutex_, Wait::first_decode);
  const auto known = chains_.find(address);
  if (known != chains_.end()) return known->second;
  return chains_.emplace(address, chain_of(symboliser_.frames_at(address))).first->second;
}

Module* Modules::find(std::string_view build_id) {
  if (build_id.empty()) return nullptr;
  return modules_.get(build_id, [&] {
    std::unique_ptr<elf::File> file = finder_->open(build_id, &elf::File::has_debug_info);
    return file ? std::make_unique<Module>(std::move(file), opened_++) : nullptr;
  });
}

}  // namespace profuse::memprof
