#include "pipeline/cli/commands.h"

namespace profuse::cli {

int run_command(const std::string& name, const Invocation& invocation) {
  if (name == "merge") return merge_command(invocation);
  if (name == "collect") return collect_command(invocation);
  if (name == "show") return show_command(invocation);
  if (name == "diff") return diff_command(invocation);
  if (name == "overlap") return overlap_command(invocation);
  if (name == "blame") return blame_command(invocation);
  if (name == "order") return order_command(invocation);
  throw Error(diag::unknown_command, "unknown command '{}'", name).about(name);
}

}  // namespace profuse::cli
