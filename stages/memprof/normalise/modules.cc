#include "stages/memprof/normalise/modules.h"

#include <algorithm>
#include <array>

#include <oneapi/tbb/task_arena.h>

#include "formats/common/grouping.h"
#include "formats/common/name.h"
#include "stages/common/parallel.h"

namespace profuse::memprof {
namespace {

// The profiler's own malloc and new are no part of the program's stacks.
bool is_in_runtime(std::string_view file) {
  file.remove_prefix(file.rfind('/') + 1);
  return file == "memprof_malloc_linux.cpp" || file == "memprof_interceptors.cpp" ||
         file == "memprof_new_delete.cpp";
}

// Returns whether a symbol belongs to the profiler's runtime, the C library's start-up code or a static C++
// library. These are linked into the program, and seldom have debug info.
bool is_runtime_symbol(std::string_view name) {
  constexpr std::array<std::string_view, 9> prefixes = {"__libc_",
                                                        "__cxa_",
                                                        "_ZSt",
                                                        "_ZNS",
                                                        "_ZNKS",
                                                        "_ZN9__gnu_cxx",
                                                        "_ZN10__cxxabiv1",
                                                        "_GLOBAL__sub_I_eh_alloc",
                                                        "execute_native_thread_routine"};
  constexpr std::array<std::string_view, 4> parts = {"__interceptor_", "__memprof", "__sanitizer",
                                                     "memprof_thread_start"};
  return name == "_start" ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
         std::ranges::any_of(
             parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

InlineStack inline_stack_of(const std::vector<elf::SourceFrame>& frames) {
  InlineStack inline_stack;
  if (frames.empty() || frames.front().function.empty() || is_in_runtime(frames.front().file))
    return inline_stack;
  for (const elf::SourceFrame& frame : frames) {
    inline_stack.names.push_back(canonical_name(frame.function));
    inline_stack.frames.push_back(
        {md5_hash(inline_stack.names.back()), frame.line - frame.function_line, frame.column, true});
  }
  inline_stack.frames.back().is_inline = false;
  inline_stack.lacks_decl_lines =
      std::ranges::all_of(frames, [](const elf::SourceFrame& frame) { return frame.function_line == 0; });
  return inline_stack;
}

}  // namespace

// Units differ much in size, so there are more readers than threads. Each one lists the units up to its last.
Module::Module(std::unique_ptr<elf::File> file, u32 number, WaitTimer waits)
    : file_(std::move(file)),
      readers_(std::min(4 * tbb::this_task_arena::max_concurrency() - 3, 64)),
      symboliser_(*file_, readers_),
      needed_(BinaryFinder::needed_by(*file_)),
      number_(number),
      waits_(waits) {}

const InlineStack& Module::inline_stack_at(u64 address) {
  std::unique_lock lock = waits_.lock(mutex_);
  const auto known = inline_stacks_.find(address);
  if (known != inline_stacks_.end()) return known->second;
  lock.unlock();
  const std::vector<elf::SourceFrame> frames = symboliser_.frames_at(address);
  InlineStack inline_stack = inline_stack_of(frames);
  lock = waits_.lock(mutex_);
  inline_stack.is_lost =
      (frames.empty() || frames.front().function.empty()) && !is_runtime_symbol_at(address);
  return inline_stacks_.try_emplace(address, std::move(inline_stack)).first->second;
}

// Files that are in flight together start with different readers, and so share the work.
void Module::resolve(std::vector<u64> addresses) {
  {
    const std::unique_lock lock = waits_.lock(mutex_);
    std::erase_if(addresses, [&](u64 address) { return inline_stacks_.contains(address); });
  }
  if (addresses.empty()) return;
  const Grouping by_reader(addresses.size(), readers_,
                           [&](size_t i) { return symboliser_.reader_of(addresses[i]); });
  const size_t start = next_start_++;
  parallel_for(readers_, [&](size_t turn) {
    try {
      for (const u32 i : by_reader[(start + turn) % readers_]) inline_stack_at(addresses[i]);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  });
}

bool Module::is_runtime_symbol_at(u64 address) {
  if (!runtime_symbols_) {
    std::vector<elf::Symbol> symbols = symboliser_.function_symbols();
    std::erase_if(symbols, [](const elf::Symbol& symbol) {
      return symbol.size == 0 || !is_runtime_symbol(symbol.name);
    });
    std::ranges::sort(symbols, {}, &elf::Symbol::address);
    runtime_symbols_ = std::move(symbols);
  }
  const auto after = std::ranges::upper_bound(*runtime_symbols_, address, {}, &elf::Symbol::address);
  return after != runtime_symbols_->begin() && address - std::prev(after)->address < std::prev(after)->size;
}

Module* Modules::find(std::string_view build_id) {
  if (build_id.empty()) return nullptr;
  return modules_.get(build_id, [&] {
    std::unique_ptr<elf::File> file = finder_->open(build_id, &elf::File::has_debug_info);
    return file ? std::make_unique<Module>(std::move(file), opened_++, waits_) : nullptr;
  });
}

}  // namespace profuse::memprof
