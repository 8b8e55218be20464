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
  static auto of(auto& file) { return std::tie(file.path, file.reason, file.bytes, file.is_empty); }
};
template <>
struct Members<Ledger> {
  static auto of(auto& ledger) {
    return std::tie(ledger.merged, ledger.merged_bytes, ledger.formats, ledger.skipped);
  }
};

void Ledger::add(const Ledger& other) {
  add_to(merged, other.merged);
  add_to(merged_bytes, other.merged_bytes);
  for (const auto& [format, files] : other.formats) add_to(formats[format], files);
  skipped.insert(skipped.end(), other.skipped.begin(), other.skipped.end());
}

bool looks_like(std::string_view bytes) {
  return !bytes.empty() && magic.starts_with(bytes.substr(0, magic.size()));
}

std::string header() {
  Writer out;
  out.bytes(magic);
  out.write<u32>(version);
  return out.take();
}

std::string_view frame_of(std::string_view bytes) {
  Reader in(bytes);
  in.bytes(magic.size(), "the header");
  const Place place = in.place();
  if (const u32 found = in.read<u32>("the header"); found != version) {
    throw Error(diag::unknown_partial_version, place,
                "this is a partial merge of version {}, and this profuse reads version {}", found, version);
  }
  in.require(1, 1, "the compressed content");
  return in.rest();
}

std::string write_ledger(Ledger ledger) {
  std::ranges::sort(ledger.skipped);
  Encoder out;
  out(ledger);
  return out.take();
}

Ledger read_ledger(std::string_view& content) {
  Decoder in(content);
  auto ledger = in.read<Ledger>();
  content = in.reader().rest();
  return ledger;
}

}  // namespace profuse::partial
