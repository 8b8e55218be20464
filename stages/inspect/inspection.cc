#include "stages/inspect/inspection.h"

#include <cstdlib>
#include <map>
#include <memory>

#include <cxxabi.h>

#include "formats/common/grouping.h"
#include "formats/common/text.h"
#include "formats/instr/versions.h"
#include "stages/memprof/emit.h"

namespace profuse {

PartNames names_of(Part part) {
  switch (part) {
    case Part::context_sensitive: return {"context_sensitive", "context-sensitive", "--showcs"};
    case Part::heap: return {"heap", "heap", "--memory"};
    case Part::main: break;
  }
  return {"main", "main", ""};
}

const Inspection& Inspection::find(Part wanted) const {
  static const Inspection none;
  if (part == wanted) return *this;
  const auto found = std::ranges::find(others, wanted, &Inspection::part);
  return found != others.end() ? *found : none;
}

void rank_functions(Inspection& inspection) {
  for (Inspection& other : inspection.others) rank_functions(other);
  inspection.records = inspection.functions.size();
  std::map<std::string, FunctionDigest> by_name;
  for (FunctionDigest& function : inspection.functions) {
    FunctionDigest& sum = by_name.try_emplace(function.name, FunctionDigest{function.name}).first->second;
    add_to(sum.total, function.total);
    sum.counts.insert(sum.counts.end(), function.counts.begin(), function.counts.end());
    sum.detail += function.detail;
  }
  inspection.functions.clear();
  for (auto& [name, function] : by_name) {
    sort_and_combine(
        function.counts, [](const auto& count) { return count.first; },
        [](auto& sum, const auto& other) { add_to(sum.second, other.second); });
    inspection.functions.push_back(std::move(function));
  }
  std::ranges::sort(inspection.functions, [](const FunctionDigest& a, const FunctionDigest& b) {
    return std::tie(b.total, a.name) < std::tie(a.total, b.name);
  });
}

std::string readers_of(const std::string& format) {
  if (format.starts_with("LLVM indexed ")) {
    const u64 version = parse_number(split(format, " ").at(2)).value_or(0);
    u32 release = format.find("MemProf") == std::string::npos
                      ? instr::oldest_llvm_release
                      : memprof::first_release_with(format.ends_with("4") ? 4 : 3);
    while (instr::indexed_version_of_release(release) < version) ++release;
    return fmt::format("clang and llvm-cov {} or later", release);
  }
  static const std::map<std::string, std::string> readers = {
      {"LLVM raw 4", "llvm-profdata 3.9 to 9; a compiler needs it merged first"},
      {"LLVM raw 5", "llvm-profdata 10 to 12; a compiler needs it merged first"},
      {"LLVM raw 7", "llvm-profdata 13; a compiler needs it merged first"},
      {"LLVM raw 8", "llvm-profdata 14 to 17; a compiler needs it merged first"},
      {"LLVM raw 9", "llvm-profdata 18; a compiler needs it merged first"},
      {"LLVM raw 10", "llvm-profdata 19 to 22; a compiler needs it merged first"},
      {"LLVM raw 11", "llvm-profdata 23; a compiler needs it merged first"},
      {"BOLT fdata", "llvm-bolt"},
      {"BOLT YAML", "llvm-bolt"},
      {"GCC AutoFDO 407*", "clang, but no release of GCC"},
      {"GCC AutoFDO 1", "GCC 5 to 11"},
      {"GCC AutoFDO 2", "GCC 12 to 15"},
      {"GCC AutoFDO 3", "GCC 16"},
      {"LLVM sample text", "clang"},
      {"LLVM sample binary", "clang"},
      {"LLVM sample extbinary", "clang 14 or later"}};
  const auto found = readers.find(format);
  return found != readers.end() ? found->second : "no compiler; it needs to be merged first";
}

std::string demangled(std::string_view name) {
  // A local function's name may have its file before it, and BOLT's or a compiler's suffix after it.
  const size_t start = name.starts_with("_Z") ? 0 : std::min(name.find(":_Z"), name.find(";_Z")) + 1;
  const size_t end = std::min(name.find_first_of("/@(", start), name.size());
  const std::string mangled(name.substr(start, end - start));
  if (!mangled.starts_with("_Z")) return std::string(name);
  int status = 0;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, &status), &std::free);
  return plain ? fmt::format("{}{}{}", name.substr(0, start), plain.get(), name.substr(end))
               : std::string(name);
}

}  // namespace profuse
