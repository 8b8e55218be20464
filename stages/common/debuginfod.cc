#include "stages/common/debuginfod.h"

#include <cerrno>
#include <cstdlib>
#include <memory>

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include "formats/common/text.h"
#include "stages/common/file.h"

namespace profuse::diag {
constexpr Diagnostic no_debuginfod_client{"no-debuginfod-client",
                                          "install it; Debian's package is libdebuginfod1"};
constexpr Diagnostic debuginfod_failed{"debuginfod-failed", "check DEBUGINFOD_URLS"};
}  // namespace profuse::diag

namespace profuse {
namespace {

// The client brings libcurl and its TLS libraries, which would slow every start, so it is loaded on first
// use.
template <class Function>
Function* client_function(const char* name) {
  static void* const library = ::dlopen("libdebuginfod.so.1", RTLD_NOW);
  void* const found = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (found == nullptr) {
    throw Error(diag::no_debuginfod_client,
                "--debuginfod needs elfutils' libdebuginfod.so.1, which cannot be loaded")
        .fatal();
  }
  return reinterpret_cast<Function*>(found);
}

}  // namespace

std::optional<std::string> fetch_from_debuginfod(std::string_view build_id, Artifact artifact) {
  auto* const end = client_function<decltype(debuginfod_end)>("debuginfod_end");
  auto* const find = client_function<decltype(debuginfod_find_debuginfo)>(
      artifact == Artifact::debug_info ? "debuginfod_find_debuginfo" : "debuginfod_find_executable");
  const std::unique_ptr<debuginfod_client, decltype(end)> client(
      client_function<decltype(debuginfod_begin)>("debuginfod_begin")(), end);
  if (!client) throw std::bad_alloc();

  char* path = nullptr;
  const Descriptor file(find(client.get(), reinterpret_cast<const unsigned char*>(build_id.data()),
                             static_cast<int>(build_id.size()), &path));
  const std::unique_ptr<char, decltype(&std::free)> owned(path, &std::free);
  if (file.is_open()) return path;
  if (file.number() == -ENOENT) return std::nullopt;
  throw Error(diag::debuginfod_failed, "debuginfod cannot be asked for build id {}: {}", to_hex(build_id),
              file.number() == -ENOSYS ? "no server is set" : describe_errno(-file.number()))
      .fatal();
}

}  // namespace profuse
