#include "stages/memprof/normalise/modules.h"

#include <algorithm>
#include <array>

#include "formats/common/name.h"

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

const InlineStack& Module::inline_stack_at(u64 address) {
  const std::unique_lock lock = waits_.lock(mutex_, Wait::first_decode);
  const auto known = inline_stacks_.find(address);
  if (known != inline_stacks_.end()) return known->second;
  const std::vector<elf::SourceFrame> frames = symboliser_.frames_at(address);
  InlineStack inline_stack = inline_stack_of(frames);
  inline_stack.is_lost =
      (frames.empty() || frames.front().function.empty()) && !is_runtime_symbol_at(address);
  return inline_stacks_.emplace(address, std::move(inline_stack)).first->second;
}

bool Module::is_runtime_symbol_at(u64 address) {
  if (!runtime_symbols_) {
    std::vector<elf::Symbol> symbols = file_->function_symbols();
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
