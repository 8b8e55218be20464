#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_stream.hpp>

#include "stages/instr/options.h"

namespace profuse::testing {

namespace fs = std::filesystem;

std::string compress(Compression compression, std::string_view bytes) {
  namespace io = boost::iostreams;
  std::string compressed;
  io::filtering_ostream out;
  if (compression == Compression::zstd) out.push(io::zstd_compressor());
  if (compression == Compression::gzip) out.push(io::gzip_compressor());
  if (compression == Compression::bzip2) out.push(io::bzip2_compressor());
  if (compression == Compression::xz) out.push(io::lzma_compressor(io::lzma::best_speed));
  out.push(io::back_inserter(compressed));
  out << bytes;
  out.reset();
  return compressed;
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "profuse-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw Error(diag::system_error, "cannot make {}", name);
  root_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
  return path(name);
}

std::string all_said(const std::vector<DiagnosticGroup>& diagnostics) {
  std::string said;
  for (const DiagnosticGroup& group : diagnostics) {
    for (const DiagnosticEntry& entry : group.examples)
      said += entry.message.text() + "; " + std::string(entry.message.diagnostic.hint) + "\n";
  }
  return said;
}

Outcome merge_files(const std::vector<Weighted>& files, MergeOptions options) {
  const Scratch scratch;
  const std::string name = options.output == standard_stream ? "" : "/" + options.output;
  for (const Weighted& file : files) {
    options.inputs.push_back(
        {scratch.write(fmt::format("input{}{}", options.inputs.size(), name), file.bytes), {file.weight}});
  }
  options.output = scratch.path(name.empty() ? "output" : options.output);
  Report report = run_merge(options);
  std::string said = all_said(report.diagnostics);
  return {std::move(report), read_file(options.output), std::move(said)};
}

Outcome describe_file(const std::string& file, Contents contents, unsigned threads) {
  MergeOptions options;
  options.threads = threads;
  options.product = Product::inspection;
  options.of<instr::Options>().show.contents = contents;
  return merge_files({file}, options);
}

std::string on_day(u64 number, const std::string& profile) {
  MergeOptions options;
  options.product = Product::sections;
  options.filing.day = first_day + std::chrono::days(number);
  return joined(std::get<Pieces>(write_partial({}, merge_files({profile}, options).report.sections).content));
}

}  // namespace profuse::testing
