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

// The runtime, the C library's start-up code and a static C++ library are linked in, and seldom have debug
// info.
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
  const std::vector<elf::SourceFrame> frames = symboliser_.frames_at(address);
  Chain chain = chain_of(frames);
  chain.is_lost = (frames.empty() || frames.front().function.empty()) && !is_runtime_symbol_at(address);
  return chains_.emplace(address, std::move(chain)).first->second;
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
    return file ? std::make_unique<Module>(std::move(file), opened_++) : nullptr;
  });
}

}  // namespace profuse::memprof
