#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "formats/common/counts.h"
#include "stages/bolt/emit.h"
#include "stages/common/parallel_sort.h"

namespace profuse::diag {
constexpr Diagnostic different_binaries{
    "different-binaries",
    "the profiles are of different binaries; merge only those of one, or convert them all against one binary",
    Topic::conflict};
}  // namespace profuse::diag

namespace profuse::bolt {
namespace {

// Reports a conflict for the first of `fields` in which `a` and `b` differ.
template <class Thing>
void report_mismatch(const Thing& a, const Thing& b, std::string_view subject,
                     std::initializer_list<std::tuple<std::string_view, u64, u64>> fields,
                     Diagnostics& diagnostics) {
  for (auto [field, first, second] : fields) {
    if (first == second) continue;
    if (b.origin < a.origin) std::swap(first, second);
    const auto show = [&, &field = field](u64 n) {
      return field == "hash" ? fmt::format("0x{:X}", n) : std::to_string(n);
    };
    diagnostics.conflict(Message(diag::different_binaries, "{}: {} mismatch: {} against {}", subject, field,
                                 show(first), show(second)),
                         a.origin, b.origin);
    return;
  }
}

// Reports functions and blocks on which the inputs disagree. Leaves the functions sorted by fid.
void check_agreement(std::vector<Function>& functions, Diagnostics& diagnostics) {
  const auto key = [](const Function& f) { return std::tie(f.id, f.name, f.hash, f.block_count); };
  parallel_sort(functions, [&](const Function& a, const Function& b) { return key(a) < key(b); });
  absl::flat_hash_map<std::string_view, const Function*> by_name;
  for (size_t i = 0; i < functions.size(); ++i) {
    const Function& b = functions[i];
    if (const auto [known, is_new] = by_name.try_emplace(b.name, &b); !is_new) {
      const Function& a = *known->second;
      report_mismatch(
          a, b, b.name,
          {{"hash", a.hash, b.hash}, {"nblocks", a.block_count, b.block_count}, {"fid", a.id, b.id}},
          diagnostics);
    }
    if (i > 0 && functions[i - 1].id == b.id && functions[i - 1].name != b.name) {
      diagnostics.conflict(
          Message(diag::different_binaries, "fid {} is both {} and {}, so calls to it are ambiguous", b.id,
                  functions[i - 1].name, b.name),
          functions[i - 1].origin, b.origin);
    }
    for (size_t k = 1; k < b.blocks.size(); ++k) {
      const Block& x = b.blocks[k - 1];
      const Block& y = b.blocks[k];
      if (x.id != y.id) continue;
      report_mismatch(x, y, fmt::format("{}: block {}", b.name, x.id),
                      {{"insns", x.instructions, y.instructions}, {"hash", x.hash, y.hash}}, diagnostics);
    }
  }
}

// Returns the probe table to write. An input's table lists only the functions that its run reached, so if the
// tables differ their union is taken.
ProbeTable finalise_probe_table(const YamlHeaders& headers, Diagnostics& diagnostics) {
  ProbeTable united;
  std::map<u64, u32> hash_indexes;
  InputIndex previous_input = no_input;
  for (const auto& [key, input] : headers.probe_hashes) {
    const auto [guid, hash] = key;
    if (!united.guids.empty() && united.guids.back() == guid) {
      diagnostics.conflict(
          Message(diag::different_binaries, "pseudo_probe_desc: GUID 0x{:X}: hash mismatch", guid),
          previous_input, input);
    }
    const auto [known, is_new] = hash_indexes.try_emplace(hash, united.hashes.size());
    if (is_new) united.hashes.push_back(hash);
    united.guids.push_back(guid);
    united.hash_indexes.push_back(known->second);
    previous_input = input;
  }
  return headers.probe_tables_differ ? united : headers.some_probe_table;
}

YamlHeader finalise_header(YamlHeaders& headers, Diagnostics& diagnostics) {
  YamlHeader header = headers.agreed;
  header.binary_name = choose_one(headers.binary_names, "binary names", diagnostics);
  header.build_id = choose_one(headers.build_ids, "build ids", diagnostics);
  header.events = choose_one(headers.events, "sampled events", diagnostics);
  headers.origins.erase("");
  header.origin = fmt::format("{}", fmt::join(headers.origins, "; "));
  return header;
}

u64 heat_of(const Function& function, Ranking ranking) {
  if (ranking == Ranking::executions) return function.executions;
  u64 branches = 0;
  for (const Block& block : function.blocks) {
    for (const Successor& successor : block.successors) add_to(branches, successor.count);
  }
  return branches;
}

// The output, in pieces that are made as they are written.
class Document {
 public:
  Document(YamlHeader header, std::vector<Function> functions, ProbeTable probes)
      : header_(std::move(header)),
        functions_(std::move(functions)),
        probes_(std::move(probes)),
        writer_(probes_) {}

  [[nodiscard]] size_t piece_count() const { return 2 + (functions_.size() + batch - 1) / batch; }
  [[nodiscard]] std::string piece(size_t i) const {
    if (i == 0) return YamlWriter::head(header_);
    if (i == piece_count() - 1) return writer_.tail();
    const std::span<const Function> rest = std::span(functions_).subspan((i - 1) * batch);
    return writer_.functions(rest.first(std::min(batch, rest.size())));
  }

 private:
  static constexpr size_t batch = 128;

  YamlHeader header_;
  std::vector<Function> functions_;
  ProbeTable probes_;
  YamlWriter writer_;
};

}  // namespace

Artefact emit_yaml(MergedYaml merged, const EmitOptions& options, Diagnostics& diagnostics) {
  std::vector<Function>& functions = merged.functions;
  check_agreement(functions, diagnostics);
  const ProbeTable probes = finalise_probe_table(merged.headers, diagnostics);
  Artefact artefact{.format = yaml_format, .is_text = true, .functions = functions.size()};
  if (diagnostics.has_errors()) return artefact;

  for (Function& function : functions) {
    for_each_count(function, [&](u64& count) { cap(count, function.name, diagnostics); });
    if (options.ranking != Ranking::none)
      artefact.ranking.emplace_back(function.name, heat_of(function, options.ranking));
  }
  std::ranges::sort(artefact.ranking, std::greater<>(),
                    [](const auto& row) { return std::tie(row.second, row.first); });

  const YamlHeader header = finalise_header(merged.headers, diagnostics);
  if (options.withhold_yaml) return artefact;
  const auto document = std::make_shared<const Document>(header, std::move(functions), probes);
  artefact.content = LazyPieces{document->piece_count(), [document](size_t i) { return document->piece(i); }};
  return artefact;
}

}  // namespace profuse::bolt
