#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"

namespace profuse::cli {

std::string list_order(std::span<const u64> order, const instr::Directory& directory,
                       std::optional<u64> page_fault_area) {
  std::string out = fmt::format("# Ordered {} functions\n", order.size());
  if (page_fault_area)
    put(out, "# Total area under the page fault curve: {:e}\n", static_cast<float>(*page_fault_area));
  out +=
      "# Warning: Mach-O may prefix symbols with \"_\" depending on the linkage and this output does not "
      "take that "
      "into account. Some post-processing may be required before passing to the linker via -order_file.\n";
  for (const u64 function : order) {
    std::string_view name = directory.name_of(function);
    // A static function is "FILE;NAME".
    if (const size_t end = name.find(';'); end != std::string_view::npos && end + 1 < name.size()) {
      if (end > 0) put(out, "# {}\n", name.substr(0, end));
      name.remove_prefix(end + 1);
    }
    (out += name) += '\n';
  }
  return out;
}

}  // namespace profuse::cli
