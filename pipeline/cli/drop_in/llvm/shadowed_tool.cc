#include "pipeline/cli/drop_in/llvm/shadowed_tool.h"

#include "pipeline/cli/drop_in/real_tool.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::cli {
namespace {

constexpr u32 first_with_our_extbinary = 14;

// Returns nothing unless the first on PATH is this program, because a caller who gave its full path may mean
// any toolchain.
std::optional<u32> shadowed_release() {
  const std::optional<RealTool> tool = find_real_tool("llvm-profdata", Search::only_if_shadowed);
  return tool ? tool->number_after("LLVM version ") : std::nullopt;
}

}  // namespace

void follow_shadowed_llvm_profdata(MergeOptions& options) {
  instr::EmitOptions& counts = options.of<instr::Options>().emit;
  sample::EmitOptions& samples = options.of<sample::Options>().emit;
  const std::optional<u32> named = counts.llvm_release;
  if (!named) counts.installed_release = shadowed_release;
  const auto is_old = [named] {
    static const std::optional<u32> release = named ? named : shadowed_release();
    return release && *release < first_with_our_extbinary;
  };
  samples.is_for_llvm_before_14 = is_old;
  if (samples.encoding) return;
  samples.encoding = named && is_old() ? sample::Encoding::raw_binary : sample::Encoding::extbinary;
  samples.is_encoding_default = !named;
}

}  // namespace profuse::cli
