#include "stages/read/inputs.h"

#include <algorithm>
#include <filesystem>

#include "formats/common/text.h"
#include "stages/read/loader.h"

namespace profuse {
namespace {

namespace fs = std::filesystem;

class DirectoryWalk {
 public:
  DirectoryWalk(std::optional<FileIdentity> output, Findings& findings, std::vector<Input>& files)
      : output_(output), findings_(&findings), files_(&files) {}

  // A path that cannot be examined is listed all the same: reading it reports why.
  void add_named(const Input& input) {
    struct stat status{};
    if (input.path != standard_stream && ::stat(input.path.c_str(), &status) == 0 &&
        S_ISDIR(status.st_mode)) {
      add_directory(input, FileIdentity(status));
    } else {
      files_->push_back(input);
    }
  }

 private:
  void add_directory(const Input& directory, FileIdentity identity) {
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) {
      throw Error("{}: a symbolic link leads back to a directory above it", directory.path)
          .with_cure("remove the link, or name the files to merge");
    }
    std::vector<std::string> paths;
    std::error_code failure;
    for (fs::directory_iterator entry(directory.path, failure), end; entry != end; entry.increment(failure)) {
      paths.push_back(entry->path());
    }
    if (failure) throw Error("{}: {}", directory.path, failure.message());
    std::ranges::sort(paths);

    ancestors_.push_back(identity);
    for (std::string& path : paths) add_found({std::move(path), directory.weight});
    ancestors_.pop_back();
  }

  void add_found(Input input) {
    struct stat status{};
    if (::stat(input.path.c_str(), &status) != 0) {
      files_->push_back(std::move(input));
      return;
    }
    if (S_ISDIR(status.st_mode)) {
      add_directory(input, FileIdentity(status));
    } else if (!S_ISREG(status.st_mode)) {
      findings_->warn(Message("{}: passed over: not a regular file", input.path)
                          .with_cure("to read a pipe, name it as an input"));
    } else if (FileIdentity(status) != output_) {
      files_->push_back(std::move(input));
    }
  }

  std::optional<FileIdentity> output_;
  Findings* findings_;
  std::vector<Input>* files_;
  std::vector<FileIdentity> ancestors_;
};

Input parse_list_line(std::string_view line) {
  const size_t comma = line.find(',');
  if (comma == std::string_view::npos) return {std::string(line)};
  // A comma usually ends a weight, but a path may have one too.
  std::error_code ignored;
  if (!parse_number(line.substr(0, comma)) && fs::exists(line, ignored)) return {std::string(line)};
  return parse_weighted_input(line);
}

}  // namespace

Input parse_weighted_input(std::string_view text) {
  const size_t comma = text.find(',');
  const std::optional<u64> weight = parse_number(text.substr(0, comma));
  if (comma == std::string_view::npos || comma + 1 == text.size() || weight.value_or(0) == 0) {
    throw Error("'{}' is not WEIGHT,FILE: input weight must be a positive integer", text);
  }
  return {std::string(text.substr(comma + 1)), weight.value_or(0)};
}

std::vector<Input> read_input_list(const std::string& path) {
  std::vector<Input> inputs;
  for_each_listed(path, [&](std::string_view line) { inputs.push_back(parse_list_line(line)); });
  return inputs;
}

std::vector<Input> expand_directories(std::span<const Input> named, std::optional<FileIdentity> output,
                                      Findings& findings) {
  std::vector<Input> files;
  DirectoryWalk walk(output, findings, files);
  for (const Input& input : named) walk.add_named(input);
  return files;
}

}  // namespace profuse
