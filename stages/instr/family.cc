#include "stages/instr/family.h"

#include "stages/instr/inspect.h"

namespace profuse::instr {

// NOLINTNEXTLINE(misc-use-internal-linkage): pipeline/families.cc declares it
Family family() {
  return {.name = family_name,
          .summary = "LLVM instrumentation and MemProf: raw, indexed and text",
          .forms = {form_of<Stages, Inspector>(claim)},
          .selector = {"instr", "take only instrumentation and heap profiles"},
          .declare_options = declare_options,
          .examples = {{Command::merge,
                        "  profuse merge --sparse --llvm-version=19 -o app.profdata -f list.txt\n"
                        "  profuse merge --profiled-binary=app -o app.memprofdata memprof.profraw.*\n"},
                       {Command::show,
                        "  profuse show --function=main --counts app.profdata\n"
                        "  profuse show --memory --profiled-binary=app memprof.profraw.1234\n"}}};
}

}  // namespace profuse::instr
