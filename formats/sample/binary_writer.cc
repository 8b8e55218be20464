#include <algorithm>
#include <numeric>

#include "formats/common/name.h"
#include "formats/common/zlib.h"
#include "formats/sample/binary.h"

namespace profuse::sample::binary {
namespace {

void write_location(Writer& out, Location location) {
  out.uleb128(line_of(location));
  out.uleb128(discriminator_of(location));
}

std::string summary_bytes(const Summary& summary) {
  Writer out;
  for (const u64 field : {summary.total, summary.largest, summary.largest_head, summary.counts,
                          summary.functions, u64{summary.cutoffs.size()}}) {
    out.uleb128(field);
  }
  for (const Cutoff& cutoff : summary.cutoffs) {
    for (const u64 field : {u64{cutoff.per_million}, cutoff.least, cutoff.counts}) out.uleb128(field);
  }
  return out.take();
}

std::string start_of_file(std::string_view magic) {
  Writer out;
  out.bytes(magic);
  out.uleb128(version);
  return out.take();
}

// Writes the parts that both encodings are made of.
class RecordWriter {
 public:
  RecordWriter(const Profile& profile, ForEach for_each)
      : profile_(&profile), table_(profile, for_each), indexes_(profile.functions.size()) {
    for (const Function& function : profile.functions) {
      for_each_body(function, [&](const Body& body) {
        has_attributes |= body.attributes != 0;
        has_vtables |= std::ranges::count(body.counts, Kind::vtable, &Count::kind) != 0;
      });
    }
    in_index_order.resize(profile.functions.size());
    std::iota(in_index_order.begin(), in_index_order.end(), 0);
    if (has_contexts()) sort_by_text(in_index_order, context_order(profile.functions), for_each);
    for (size_t rank = 0; rank < indexes_.size(); ++rank) {
      const size_t i = in_index_order[rank];
      indexes_[i] = has_contexts() ? rank : table_.index_of(profile.functions[i].symbol);
    }
    bodies = map_batches(std::span(profile.functions), for_each, [&](std::span<const Function> batch) {
      std::vector<std::string> written;
      for (const Function& function : batch) {
        Writer out;
        out.uleb128(function.head.value);
        write_body(out, function, index_of(static_cast<size_t>(&function - profile.functions.data())));
        written.push_back(out.take());
      }
      return written;
    });
  }

  [[nodiscard]] bool has_contexts() const { return (profile_->traits & trait::contexts) != 0; }
  [[nodiscard]] u64 index_of(size_t function) const { return indexes_[function]; }
  [[nodiscard]] const std::string& bytes_of(size_t function) const {
    const size_t batch = bodies.front().size();
    return bodies[function / batch][function % batch];
  }
  [[nodiscard]] bool has_unique_suffixes() const {
    return (profile_->traits & trait::unique_suffixes) != 0 ||
           std::ranges::any_of(table_.symbols(), [](const Symbol* symbol) {
             return symbol->name.find(".__uniq.") != std::string_view::npos;
           });
  }

  [[nodiscard]] std::string names(bool as_hashes) const {
    Writer out;
    out.uleb128(table_.symbols().size());
    for (const Symbol* symbol : table_.symbols()) {
      if (as_hashes) {
        out.write<u64>(symbol->name_hash());
      } else {
        out.bytes(symbol->name);
        out.zeros(1);
      }
    }
    return out.take();
  }

  [[nodiscard]] std::string contexts() const {
    Writer out;
    out.uleb128(has_contexts() ? in_index_order.size() : 0);
    for (const size_t i : has_contexts() ? std::span(in_index_order) : std::span<const u32>()) {
      const Function& function = profile_->functions[i];
      out.uleb128(function.callers.size() + 1);
      for (size_t depth = 0; depth <= function.callers.size(); ++depth) {
        out.uleb128(table_.index_of(function.frame(depth).symbol));
        write_location(out, function.frame(depth).call_site);
      }
    }
    return out.take();
  }

  [[nodiscard]] std::string metadata(u64 flags) const {
    Writer out;
    for (size_t i = 0; flags != 0 && i < indexes_.size(); ++i)
      write_metadata(out, profile_->functions[i], indexes_[i], flags);
    return out.take();
  }

  std::vector<u32> in_index_order;               // the functions, sorted by context if they have contexts
  std::vector<std::vector<std::string>> bodies;  // of each function, in batches
  bool has_attributes = false;
  bool has_vtables = false;

 private:
  void write_named_counts(Writer& out, std::span<const Count> counts) const {
    out.uleb128(counts.size());
    for (const Count& count : counts) {
      out.uleb128(table_.index_of(count.symbol));
      out.uleb128(count.sum.value);
    }
  }

  void write_body(Writer& out, const Body& body, u64 index) const {
    out.uleb128(index);
    out.uleb128(body.total.value);
    out.uleb128(std::ranges::count(body.counts, Kind::position, &Count::kind));
    std::vector<std::span<const Count>> vtables;
    for_each_site(body, [&](const Site& site) {
      if (!site.vtables.empty()) vtables.push_back(site.vtables);
      if (site.position == nullptr) return;
      write_location(out, site.position->location);
      out.uleb128(site.position->sum.value);
      write_named_counts(out, site.targets);
    });
    out.uleb128(body.callees.size());
    for (const Body& callee : body.callees) {
      write_location(out, callee.call_site);
      write_body(out, callee, table_.index_of(callee.symbol));
    }
    if (has_vtables) out.uleb128(vtables.size());
    for (const std::span<const Count> at_location : vtables) {
      write_location(out, at_location.front().location);
      write_named_counts(out, at_location);
    }
  }

  void write_metadata(Writer& out, const Body& body, u64 index, u64 flags) const {
    out.uleb128(index);
    if ((flags & flag::probes) != 0) out.uleb128(body.checksum);
    if ((flags & flag::attributes) != 0) out.uleb128(body.attributes);
    if (has_contexts()) return;
    out.uleb128(body.callees.size());
    for (const Body& callee : body.callees) {
      write_location(out, callee.call_site);
      write_metadata(out, callee, table_.index_of(callee.symbol), flags);
    }
  }

  const Profile* profile_;
  SymbolTable table_;
  std::vector<u64> indexes_;  // each function's name or context index in the file
};

struct Section {
  u64 type = 0;
  u64 flags = 0;
  std::string bytes;
};

// Appends an offsets section and a functions section. clang finds functions only through their offsets, which
// must come first.
template <class IsWanted>
void add_functions(std::vector<Section>& sections, const RecordWriter& records, u64 flags,
                   const IsWanted& is_wanted) {
  std::string functions;
  std::vector<u64> offsets(records.in_index_order.size());
  u64 count = 0;
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (!is_wanted(i)) continue;
    offsets[i] = functions.size();
    functions += records.bytes_of(i);
    ++count;
  }
  Writer table;
  table.uleb128(count);
  for (const size_t i : records.in_index_order) {
    if (!is_wanted(i)) continue;
    table.uleb128(records.index_of(i));
    table.uleb128(offsets[i]);
  }
  sections.push_back({section::offsets, flags | (records.has_contexts() ? flag::ordered : 0), table.take()});
  sections.push_back({section::functions, flags, std::move(functions)});
}

void compress(Section& section) {
  section.flags |= flag::compressed;
  if (section.bytes.empty()) return;
  const std::string stream = zlib_deflate(section.bytes);
  Writer out;
  out.uleb128(section.bytes.size());
  out.uleb128(stream.size());
  section.bytes = out.take() + stream;
}

Pieces assemble(std::vector<Section>& sections) {
  Writer head;
  head.bytes(start_of_file(extended_magic));
  head.write<u64>(sections.size());
  u64 offset = head.size() + sections.size() * 4 * sizeof(u64);
  Pieces pieces(1);
  for (Section& section : sections) {
    for (const u64 field : {section.type, section.flags, offset, u64{section.bytes.size()}})
      head.write<u64>(field);
    offset += section.bytes.size();
    pieces.push_back(std::move(section.bytes));
  }
  pieces.front() = head.take();
  return pieces;
}

}  // namespace

Pieces write_raw(const Profile& profile, const Summary& summary, ForEach for_each) {
  const RecordWriter records(profile, for_each);
  Pieces pieces = {start_of_file(raw_magic), summary_bytes(summary), records.names(false), ""};
  for (size_t i = 0; i < profile.functions.size(); ++i) pieces.back() += records.bytes_of(i);
  return pieces;
}

Pieces write_extended(const Profile& profile, const Summary& summary, const Layout& layout,
                      ForEach for_each) {
  const RecordWriter records(profile, for_each);
  const auto when = [](bool holds, u64 bits) { return holds ? bits : 0; };
  const auto has = [&](u32 traits) { return (profile.traits & traits) != 0; };

  std::vector<Section> sections;
  sections.push_back({section::summary,
                      when(layout.is_partial, flag::partial) | when(has(trait::contexts), flag::contexts) |
                          when(has(trait::flow_sensitive), flag::flow_sensitive) |
                          when(has(trait::preinlined), flag::preinlined) |
                          when(records.has_vtables, flag::vtables),
                      summary_bytes(summary)});
  sections.push_back({section::names,
                      when(layout.hashes_names, flag::hashed | flag::fixed_length) |
                          when(records.has_unique_suffixes(), flag::unique_suffixes),
                      records.names(layout.hashes_names)});
  const bool is_split = layout.is_split || std::ranges::any_of(profile.functions, &Function::is_flat);
  if ((!is_split && !layout.omits_empty_contexts) || has(trait::contexts))
    sections.push_back({section::contexts, 0, records.contexts()});
  const auto is_flat = [&](size_t i) { return profile.functions[i].is_flat; };
  add_functions(sections, records, 0, [&](size_t i) { return !is_flat(i); });
  if (is_split) add_functions(sections, records, flag::flat, is_flat);
  Section& symbol_list = sections.emplace_back(Section{section::symbol_list, 0, ""});
  for (const std::string& name : profile.symbol_list) (symbol_list.bytes += name) += '\0';
  const u64 metadata =
      when(has(trait::probes), flag::probes) |
      when(has(trait::contexts | trait::preinlined) || records.has_attributes, flag::attributes);
  sections.push_back({section::metadata, metadata, records.metadata(metadata)});

  if (layout.compresses) for_each(sections.size(), [&](size_t i) { compress(sections[i]); });
  return assemble(sections);
}

}  // namespace profuse::sample::binary
