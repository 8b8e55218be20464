#include "stages/instr/family.h"

#include <cstdlib>

#include "stages/instr/inspect.h"

namespace profuse::instr {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing changes the environment
  return value != nullptr ? value : "";
}

// With %p alone, a process would empty the file of another that had the same id, as processes in sandboxes
// do. %m makes it add to that file under a lock. One pool for all processes would lose the targets of
// indirect calls under ASLR.
Environment point_at_spool(const std::string& directory) {
  if (directory.find_first_of("%\"") != std::string::npos)
    throw Error(diag::invalid_value, "{}: LLVM's runtimes cannot write to a path with % or \" in it",
                directory);
  const bool is_continuous = variable("LLVM_PROFILE_FILE").find("%c") != std::string::npos;
  return {
      {"LLVM_PROFILE_FILE", fmt::format("{}/%p-%m{}.profraw", directory, is_continuous ? "%c" : "")},
      {"MEMPROF_OPTIONS", fmt::format("{}:log_path=\"{}/memprof\"", variable("MEMPROF_OPTIONS"), directory)}};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = family_name,
          .summary = "LLVM instrumentation and MemProf: raw, indexed and text",
          .forms = {form_of<Stages, Inspector>(claim)},
          .selector = {"instr", "take only instrumentation and heap profiles"},
          .suffixes = {".profraw", ".profdata", ".proftext"},
          .declare_options = declare_options,
          .point_at_spool = point_at_spool,
          .examples = {
              {"Write a profile that clang 19 reads, without the functions that never ran",
               "profuse merge --sparse --llvm-version=19 -o app.profdata -f list.txt"},
              {"Merge the heap dumps of a program built with -fmemory-profile",
               "profuse merge --profiled-binary=app -o app.memprofdata memprof.profraw.*"},
              {"Print the counters of one function", "profuse show --function=main --counts app.profdata"},
              {"List the allocations in a heap dump",
               "profuse show --memory --profiled-binary=app memprof.profraw.1234"}}};
}

}  // namespace profuse::instr
