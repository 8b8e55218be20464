#include "stages/memprof/normalise/lost_frames.h"

#include <algorithm>
#include <array>

#include "formats/common/text.h"
#include "stages/common/debuginfod.h"

namespace profuse::diag {
constexpr Diagnostic frames_without_debug_info{
    "frames-without-debug-info",
    "compile all its objects with `-gmlt -fdebug-info-for-profiling`, or with `-g`", Topic::loss};
constexpr Diagnostic library_not_found{
    "library-not-found",
    "to keep them, give it with --profiled-binary, --debug-file-directory or --debuginfod", Topic::loss};
constexpr Diagnostic library_without_build_id{
    "library-without-build-id", "to keep them, link it with `-Wl,--build-id`, and profile again",
    Topic::loss};
}  // namespace profuse::diag

namespace profuse::memprof {
namespace {

constexpr size_t first_library = 2;  // after the program and the vDSO

bool is_system_library(std::string_view name) {
  constexpr std::array<std::string_view, 14> prefixes = {
      "ld-linux",     "libatomic.so", "libc.so",      "libc++.so",   "libc++abi.so",
      "libclang_rt.", "libdl.so",     "libgcc_s.so",  "libm.so",     "libpthread.so",
      "libresolv.so", "librt.so",     "libstdc++.so", "libunwind.so"};
  name.remove_prefix(name.rfind('/') + 1);
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::string dropped(u64 frames) { return fmt::format("dropped {} of the stacks", plural(frames, "frame")); }

// Returns the position of a segment's module in load order. Adjacent segments with one load bias are one
// module.
size_t load_position(const Dump& dump, size_t segment) {
  size_t position = 0;
  for (size_t i = 1; i <= segment; ++i)
    position += dump.segments[i].bias != dump.segments[i - 1].bias ? 1 : 0;
  return position;
}

}  // namespace

void LostFrames::add(size_t segment, const Module* module, bool is_context_kept) {
  Count& count = counts_[segment];
  count.module = module;
  ++count.frames;
  count.in_kept_contexts += is_context_kept ? 1 : 0;
}

// Returns the library's name, by matching its load position with the program's `needed` libraries, or an
// empty string. The position of the C library shows how many libraries were preloaded.
std::string_view LostFrames::name_of(size_t segment, std::span<const std::string> needed) const {
  size_t first = first_library;
  const auto libc =
      std::ranges::find_if(needed, [](const std::string& name) { return name.starts_with("libc.so"); });
  if (caller_of_main_ && libc != needed.end())
    first = load_position(*dump_, *caller_of_main_) - (libc - needed.begin());
  const size_t index = load_position(*dump_, segment) - first;
  return index < needed.size() ? std::string_view(needed[index]) : std::string_view();
}

// The loader is the highest library: the kernel maps it, and it maps every other library below itself.
bool LostFrames::is_loader(size_t segment) const {
  const std::span<const Segment> segments = dump_->segments;
  return segment >= first_library &&
         std::ranges::max_element(segments.subspan(first_library), {}, &Segment::start)->bias ==
             segments[segment].bias;
}

void LostFrames::warn(const Module* program, std::vector<Message>& warnings) const {
  const auto needed = program != nullptr ? program->needed_libraries() : std::span<const std::string>();
  for (size_t segment = 0; segment < counts_.size(); ++segment) {
    const Count& count = counts_[segment];
    if (!count.failure.empty()) {
      warnings.push_back(Message(diag::debuginfod_error, "{}: {}", dropped(count.frames), count.failure));
      continue;
    }
    // Without the libraries' names, a library that allocates on its own cannot be told from the C++ library's
    // start-up code, so only frames in contexts that were kept are counted.
    const u64 frames = needed.empty() && count.module == nullptr ? count.in_kept_contexts : count.frames;
    if (frames == 0) continue;
    const std::string_view name = segment == 0 ? "" : name_of(segment, needed);
    if (segment == 0 ? program == nullptr
                     : segment == caller_of_main_ || is_system_library(name) || is_loader(segment))
      continue;

    const std::string_view library = name.empty() ? "a library" : name;
    const std::string_view build_id = dump_->segments[segment].build_id;
    if (count.module != nullptr) {
      warnings.push_back(Message(diag::frames_without_debug_info, "{}: part of {} has no debug info",
                                 dropped(frames), count.module->path()));
    } else if (build_id.empty()) {
      warnings.push_back(
          Message(diag::library_without_build_id, "{}: {} has no build id", dropped(frames), library));
    } else {
      warnings.push_back(Message(diag::library_not_found, "{}: {}, with build id {}, was not found",
                                 dropped(frames), library, to_hex(build_id)));
    }
  }
}

}  // namespace profuse::memprof
