#include "formats/partial/envelope.h"

#include <algorithm>

#include "formats/common/counts.h"
#include "formats/partial/codec.h"

namespace profuse::diag {
constexpr Diagnostic unknown_partial_version{"unknown-partial-version",
                                             "merge it with the profuse that wrote it, or a later one"};
}  // namespace profuse::diag

namespace profuse::partial {
namespace {

constexpr std::string_view magic = "\x89PROFUSE";

}  // namespace

template <>
struct Members<Skipped> {
  static auto of(auto& file) { return std::tie(file.path, file.reason, file.bytes, file.kind); }
};
template <>
struct Members<Manifest> {
  static auto of(auto& manifest) {
    return std::tie(manifest.merged, manifest.merged_bytes, manifest.formats, manifest.skipped);
  }
};

void Manifest::add(const Manifest& other) {
  add_to(merged, other.merged);
  add_to(merged_bytes, other.merged_bytes);
  for (const auto& [format, files] : other.formats) add_to(formats[format], files);
  skipped.insert(skipped.end(), other.skipped.begin(), other.skipped.end());
  add_to(excluded, other.excluded);
}

u64 Manifest::count(SkipKind kind) const { return std::ranges::count(skipped, kind, &Skipped::kind); }

bool looks_like(std::string_view bytes) {
  return !bytes.empty() && magic.starts_with(bytes.substr(0, magic.size()));
}

std::string header(u32 version) {
  Writer out;
  out.bytes(magic);
  out.write<u32>(version);
  return out.take();
}

Envelope open_envelope(std::string_view bytes) {
  Reader in(bytes);
  in.bytes(magic.size(), "the header");
  const Place place = in.place();
  const u32 version = in.read<u32>("the header");
  if (version == 0 || version > newest_version) {
    throw Error(diag::unknown_partial_version, place,
                "this is a partial merge of version {}, and this profuse reads up to version {}", version,
                newest_version);
  }
  in.require(1, 1, "the compressed content");
  return {version, in.rest()};
}

std::string write_manifest(Manifest manifest, u32 version) {
  std::ranges::sort(manifest.skipped);
  Encoder out;
  out(manifest);
  if (version >= 2) {
    out(manifest.excluded);
    for (const Skipped& file : manifest.skipped) out(file.id);
  }
  return out.take();
}

Manifest read_manifest(std::string_view& content, u32 version) {
  Decoder in(content);
  auto manifest = in.read<Manifest>();
  if (version >= 2) in(manifest.excluded);
  for (Skipped& file : manifest.skipped) {
    in.require(file.kind <= SkipKind::special, "an unknown kind of skipped file");
    if (version >= 2) in(file.id);
  }
  content = in.reader().rest();
  return manifest;
}

}  // namespace profuse::partial
