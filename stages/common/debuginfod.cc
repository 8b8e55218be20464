#include "stages/common/debuginfod.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <span>

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <sys/mman.h>

#include "formats/common/text.h"
#include "formats/elf/file.h"
#include "stages/common/file.h"

namespace profuse::diag {
constexpr Diagnostic no_debuginfod_client{"no-debuginfod-client",
                                          "install it; Debian's package is libdebuginfod1"};
constexpr Diagnostic debuginfod_failed{"debuginfod-failed", "check DEBUGINFOD_URLS"};
}  // namespace profuse::diag

namespace profuse {
namespace {

// Looks up a function of the client library. The library is loaded on first use, because it brings in libcurl
// and its TLS libraries, which would slow every start.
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

// Captures the client's verbose log. The client returns ENOENT for nearly every failure, even a 401 or 503,
// and caches it as a miss. Only the log has the real response:
//
//   checking cache dir /home/me/.cache/debuginfod_client
//   server response HTTP response code said error
//   url 0 The requested URL returned error: 503
class ClientLog {
 public:
  ClientLog() : file_(::memfd_create("debuginfod", MFD_CLOEXEC)) {
    if (!file_.is_open())
      throw Error(diag::system_error, "debuginfod's log cannot be kept: {}", describe_errno(errno)).fatal();
  }

  [[nodiscard]] int descriptor() const { return file_.number(); }

  void read() {
    ::lseek(file_.number(), 0, SEEK_SET);
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read_some(file_.number(), buffer.data(), buffer.size())) > 0;)
      text_.append(buffer.data(), size);
    if (::secure_getenv(DEBUGINFOD_VERBOSE_ENV_VAR) != nullptr) write_all(STDERR_FILENO, text_);
  }

  [[nodiscard]] std::string_view cache_directory() const {
    const std::vector<std::string_view> pieces = split(text_, "\nchecking cache dir ");
    return pieces.size() > 1 ? pieces[1].substr(0, pieces[1].find('\n')) : "";
  }

  // Returns a response that does not mean "no such file", if there is one. Responses arrive in any order, so
  // the alphabetically first is taken.
  [[nodiscard]] std::optional<std::string> failure() const {
    std::optional<std::string> first;
    const std::vector<std::string_view> responses = split(text_, "\nserver response ");
    for (std::string_view rest : std::span(responses).subspan(1)) {
      std::string_view response = take_line(rest);
      if (response.ends_with("read a file:// file")) continue;
      if (std::string_view detail = take_line(rest); detail.starts_with("url "))
        response = detail.substr(detail.find(' ', 4) + 1);
      const auto has = [&](std::string_view part) { return response.find(part) != std::string_view::npos; };
      if (has("error: 404") || has("error: 410")) continue;
      if (response == "No error") response = "the response has no file in it";
      if (!first || response < *first) first = response;
    }
    return first;
  }

 private:
  Descriptor file_;
  std::string text_;
};

// Checks a downloaded file, because a proxy may answer with a page of its own, which the client takes for the
// file.
bool has_build_id(const std::string& path, std::string_view build_id) try {
  return elf::File(path).build_id() == build_id;
} catch (const Error&) {
  return false;
}

// Removes what the client cached of a failure, so that the next run asks again.
[[noreturn]] void forget_and_fail(const std::filesystem::path& cached, std::string_view build_id,
                                  std::string_view why) {
  std::error_code ignored;
  std::filesystem::remove(cached, ignored);
  throw Error(diag::debuginfod_error, "debuginfod did not deliver build id {}: {}", to_hex(build_id), why)
      .fatal();
}

}  // namespace

std::optional<std::string> fetch_from_debuginfod(std::string_view build_id, DebugFileKind kind) {
  auto* const end = client_function<decltype(debuginfod_end)>("debuginfod_end");
  auto* const find = client_function<decltype(debuginfod_find_debuginfo)>(
      kind == DebugFileKind::debug_info ? "debuginfod_find_debuginfo" : "debuginfod_find_executable");
  const std::unique_ptr<debuginfod_client, decltype(end)> client(
      client_function<decltype(debuginfod_begin)>("debuginfod_begin")(), end);
  if (!client) throw std::bad_alloc();

  ClientLog log;
  client_function<decltype(debuginfod_set_verbose_fd)>("debuginfod_set_verbose_fd")(client.get(),
                                                                                    log.descriptor());
  char* path = nullptr;
  const Descriptor file(find(client.get(), reinterpret_cast<const unsigned char*>(build_id.data()),
                             static_cast<int>(build_id.size()), &path));
  const std::unique_ptr<char, decltype(&std::free)> owned(path, &std::free);
  log.read();
  if (file.is_open()) {
    if (!has_build_id(path, build_id))
      forget_and_fail(path, build_id, "the response is not an ELF file with that id");
    return path;
  }
  if (file.number() == -ENOENT) {
    const std::optional<std::string> failure = log.failure();
    if (!failure) return std::nullopt;
    const std::filesystem::path cache = log.cache_directory();
    const char* name = kind == DebugFileKind::debug_info ? "debuginfo" : "executable";
    forget_and_fail(cache.empty() ? cache : cache / to_hex(build_id) / name, build_id, *failure);
  }
  throw Error(diag::debuginfod_failed, "debuginfod cannot be asked for build id {}: {}", to_hex(build_id),
              file.number() == -ENOSYS ? "no server is set" : describe_errno(-file.number()))
      .fatal();
}

}  // namespace profuse
