#include "stages/write/partial.h"

#include "stages/write/compress.h"

namespace profuse {
namespace {

Artefact in_envelope(u32 version, std::vector<Pieces> frames) {
  parallel_for(frames.size(),
               [&](size_t i) { frames[i] = compress(Compression::zstd, std::move(frames[i])); });
  Pieces bytes = {partial::header(version)};
  for (Pieces& frame : frames) append(bytes, std::move(frame));
  return {std::move(bytes), fmt::format("profuse partial {}", version)};
}

}  // namespace

Artefact write_partial(const partial::Manifest& manifest, PartialPayload payload) {
  const u32 version = std::max(payload.version, manifest.min_version());
  std::vector<Pieces> frames = {{partial::write_manifest(manifest, version)}};
  append(frames.front(), std::move(payload.bytes));
  return in_envelope(version, std::move(frames));
}

Artefact write_partial(partial::Index index, std::vector<SavedSection> sections) {
  std::vector<Pieces> frames(1);
  for (SavedSection& section : sections) {
    section.header.payload_version = section.payload.version;
    section.header.payload_size = total_size(section.payload.bytes);
    index.sections.push_back(std::move(section.header));
    frames.push_back(std::move(section.payload.bytes));
  }
  frames.front() = {partial::write_index(index)};
  return in_envelope(partial::version_with_sections, std::move(frames));
}

}  // namespace profuse
