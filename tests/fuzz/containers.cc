#include "tests/fuzz/containers.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>

#include "formats/elf/symboliser.h"
#include "pipeline/cli/response_files.h"
#include "stages/read/input_queue.h"
#include "tests/support/files.h"
#include "tests/support/heap_builder.h"

namespace profuse::testing {
namespace {

constexpr u64 max_expansion = u64{1} << 24U;

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : file_(::memfd_create("input", MFD_CLOEXEC)) {
    if (!write_all(file_.number(), bytes)) std::abort();
  }
  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", file_.number()); }

 private:
  Descriptor file_;
};

std::string archive_of(int (*set_format)(archive*), const std::map<std::string, std::string>& members) {
  std::string bytes(size_t{1} << 16U, '\0');
  size_t size = 0;
  const std::unique_ptr<archive, decltype(&archive_write_free)> out(archive_write_new(), archive_write_free);
  set_format(out.get());
  archive_write_set_bytes_per_block(out.get(), 0);
  archive_write_open_memory(out.get(), bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : members) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
    archive_write_header(out.get(), entry.get());
    archive_write_data(out.get(), content.data(), content.size());
  }
  archive_write_close(out.get());
  bytes.resize(size);
  return bytes;
}

}  // namespace

void read_binary(std::string_view bytes) {
  const MemoryFile input(bytes);
  elf::File file(input.path(), max_expansion);
  std::ignore = file.build_id();
  std::ignore = file.debug_link();
  std::ignore = file.needed_libraries();
  std::ignore = file.contents("__llvm_covdata");
  elf::Symboliser symboliser(file);
  for (const elf::Symbol& function : file.function_symbols()) {
    for (const u64 offset : {u64{0}, function.size / 2}) symboliser.frames_at(function.address + offset);
  }
}

void read_archive(std::string_view bytes) {
  const MemoryFile input(bytes);
  InputNames names{{{input.path()}}, {}};
  const Selection selection{.includes = {}, .excludes = {"*.log"}};
  Diagnostics diagnostics;
  InputQueue queue(names, selection, diagnostics);
  Loader loader({max_expansion, max_expansion});
  std::optional<Message> fault;
  while (const std::optional<LoadedInput> member = queue.next(loader)) {
    if (member->fault) fault = member->fault;
  }
  if (fault) throw Error(*fault);
}

void read_lists(std::string_view bytes) {
  const MemoryFile input(bytes);
  const SizeLimit limit{max_expansion, max_expansion};
  FamilySettings settings;
  OptionTable table;
  for (const Family& family : all_families()) {
    if (family.declare_options != nullptr) family.declare_options(table, settings, Command::merge);
  }
  std::vector<std::function<void()>> readers = {[&] { read_input_list(input.path(), limit); }};
  for (const Option& option : table.options) {
    if (option.kind != Option::Kind::list_file) continue;
    readers.emplace_back([&] {
      for_each_listed(input.path(), limit, [&](std::string_view line) { option.take(std::string(line)); });
    });
  }
  // A response file would open whatever file it names.
  std::vector<std::string> files_read;
  if (load_text(input.path(), limit).find('@') == std::string::npos)
    readers.emplace_back([&] { cli::expand_response_files({"@" + input.path()}, files_read); });

  std::exception_ptr failure;
  for (const std::function<void()>& read : readers) {
    try {
      read();
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void read_sections(std::string_view bytes) {
  const MemoryFile input(partial::header(partial::version_with_sections) +
                         compress(Compression::zstd, bytes));
  MergeOptions options = one_thread();
  options.inputs = {{input.path()}};
  options.writes_output = false;
  options.ageing = {.half_life = std::chrono::days(3), .current = options.inputs};
  if (const Report report = run_merge(options); !report.succeeded) throw report.first_error();
}

std::vector<Specimen> container_specimens() {
  const std::string profile = "1 f 0 1 g 0 0 7\n";
  const std::string zip = archive_of(archive_write_set_format_zip,
                                     {{"a", profile}, {"b.gz", compress(Compression::gzip, profile)}});
  const std::string tar =
      archive_of(archive_write_set_format_ustar, {{"runs/a", profile}, {"x.log", "text"}});
  const std::string list = "\xef\xbb\xbf# a comment\r\n3,old new\r\n\n'a' \"b\\c\"\n";
  const partial::Section day{
      .day = first_day, .denominator = 4, .files = {1}, .payload_size = profile.size()};
  const partial::Section other{
      .day = last_day, .binary_ids = {"id"}, .files = {1}, .payload_size = profile.size()};
  return {{"sections", "two days", partial::write_index({.sections = {day, other}}) + profile + profile},
          {"elf", "a library with DWARF", read_file(heap_program())},
          {"archive", "tar", tar},
          {"archive", "zip", zip},
          {"archive", "tar in zstd", compress(Compression::zstd, tar)},
          {"archive", "zip in tar", archive_of(archive_write_set_format_pax, {{"inner.zip", zip}})},
          {"list", "plain", list},
          {"list", "in gzip", compress(Compression::gzip, list)}};
}

}  // namespace profuse::testing
