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

template <>
struct Members<Ledger::Receipt> {
  static auto of(auto& receipt) { return std::tie(receipt.batch, receipt.digest); }
};
template <>
struct Members<Ledger> {
  static auto of(auto& ledger) { return std::tie(ledger.receipts, ledger.folders); }
};
template <>
struct Members<Section> {
  static auto of(auto& section) {
    return std::tie(section.denominator, section.binary_ids, section.is_pooled, section.files,
                    section.payload_version, section.payload_size);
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

u32 Manifest::min_version() const {
  if (may_be_strays) return version_with_strays;
  return excluded > 0 || !skipped.empty() ? 2 : 1;
}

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
  if (version == version_with_strays) out(manifest.may_be_strays);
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
  if (version == version_with_strays) in(manifest.may_be_strays);
  content = in.reader().rest();
  return manifest;
}

std::string write_index(const Index& index) {
  Encoder body;
  body.bytes(write_manifest(index.manifest, version_with_sections));
  body(index.ledger, index.sections.size());
  for (const Section& section : index.sections)
    body(section.day ? (*section.day - first_day).count() + 1 : 0, section);
  const std::string bytes = body.take();
  Writer out;
  out.write<u32>(static_cast<u32>(bytes.size()));
  out.bytes(bytes);
  return out.take();
}

Index read_index(std::string_view& content) {
  Reader whole = Reader(content).within(content, "the partial merge");
  std::string_view bytes = whole.bytes(whole.read<u32>("the index"), "the index");
  content = whole.rest();
  Index index{read_manifest(bytes, version_with_sections)};
  Decoder in(bytes);
  in(index.ledger);
  for (auto count = in.read<u64>(); count > 0; --count) {
    const auto day = in.read<u32>();
    Section& section = index.sections.emplace_back(in.read<Section>());
    if (day > 0) section.day = first_day + std::chrono::days(day - 1);
    in.require(section.day <= last_day && section.denominator > 0 && section.files.skipped.empty() &&
                   section.payload_version > 0 && section.payload_version <= newest_version,
               "a section that contradicts itself");
  }
  in.require(in.reader().empty(), "the end of its index");
  return index;
}

std::vector<std::string_view> split_payloads(const Index& index, std::string_view payloads) {
  Decoder in(payloads);
  std::vector<std::string_view> parts;
  parts.reserve(index.sections.size());
  for (const Section& section : index.sections)
    parts.push_back(in.reader().bytes(section.payload_size, "a section"));
  in.require(in.reader().empty(), "its end");
  return parts;
}

}  // namespace profuse::partial
