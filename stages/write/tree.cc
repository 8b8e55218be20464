#include "stages/write/tree.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <fcntl.h>

#include "formats/common/error.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic tree_to_stream{"tree-to-stream", "name a directory with -o"};
constexpr Diagnostic path_leaves_output{"path-leaves-output", "give the input a plain relative path"};
constexpr Diagnostic link_leaves_output{"link-leaves-output",
                                        "write the tree to a directory without that link"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace fs = std::filesystem;

bool stays_below_root(const fs::path& path) {
  return path.is_relative() && path.has_filename() && std::find(path.begin(), path.end(), "..") == path.end();
}

void check_file(const fs::path& root, const fs::path& path, const Tree& tree) {
  if (!stays_below_root(path)) {
    throw Error(diag::path_leaves_output, "{}: '{}' is not the path of a file in this directory",
                root.string(), path.string());
  }
  std::error_code failure;
  if (fs::is_directory(root / path, failure)) throw cannot_write(root / path, EISDIR);
  if (failure && failure.value() != ENOENT) throw cannot_write(root / path, failure.value());
  for (fs::path above = path.parent_path(); !above.empty(); above = above.parent_path()) {
    if (tree.contains(above)) throw cannot_write(root / path, ENOTDIR);
  }
}

// Returns where a path leads through the links that exist.
fs::path resolved(const fs::path& path) {
  return (fs::weakly_canonical(fs::absolute(path)) / "").lexically_normal();
}

// A link to a directory may lead out of the root, or give one file two paths.
void check_links(const fs::path& root, const Tree& tree) {
  const std::string real_root = resolved(root);
  std::map<fs::path, fs::path> directories;
  std::map<fs::path, const Tree::value_type*> places;
  for (const Tree::value_type& file : tree) {
    const fs::path path = file.first;
    const auto [directory, is_new] = directories.try_emplace(path.parent_path());
    if (is_new) directory->second = resolved(root / path.parent_path());
    if (!directory->second.native().starts_with(real_root)) {
      throw Error(diag::link_leaves_output, "{}: a symbolic link leads '{}' out of this directory, to {}",
                  root.native(), file.first, directory->second.native());
    }
    const Tree::value_type& first =
        *places.try_emplace(directory->second / path.filename(), &file).first->second;
    if (&first != &file && joined(first.second) != joined(file.second)) {
      throw Error(diag::link_leaves_output,
                  "{}: a symbolic link makes one file of '{}' and '{}', whose contents differ", root.native(),
                  first.first, file.first);
    }
  }
}

// The files of a tree on their way into place. Unless finish() is reached, it takes back all that it did.
class Staging {
 public:
  Staging(const fs::path& root, const Tree& tree) : root_(root) {
    const std::string prefix = temporary_name() + '-';
    for (const auto& [path, bytes] : tree) {
      const fs::path place = root / path;
      files_.push_back({place, place.parent_path() / (prefix + std::to_string(files_.size())), &bytes});
      directories_.insert(place.parent_path());
    }
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  Staging(Staging&&) = delete;
  Staging& operator=(Staging&&) = delete;
  ~Staging() {
    for (; !files_.empty(); files_.pop_back()) {
      const File& file = files_.back();
      if (file.state == State::exchanged && exchange(file) != 0) continue;  // the old file is kept, at least
      if (file.state != State::final)
        ::unlink((file.state == State::added ? file.place : file.temporary).c_str());
    }
    for (; !made_.empty(); made_.pop_back()) ::rmdir(made_.back().c_str());
  }

  // All are written before any is synced, so that the file system can commit them together.
  void prepare() {
    make_directory(root_);
    for (const fs::path& directory : directories_) make_directory(directory);
    const bool are_many = files_.size() > most_synced_singly;
    parallel_for(files_.size(), [&](size_t i) { write(files_[i], are_many); });
    if (are_many) {
      if (const std::optional<fs::path> failed = sync_file_systems(directories_))
        throw cannot_write(*failed, errno);
      return;
    }
    parallel_for(files_.size(), [&](size_t i) {
      const Descriptor file(::open(files_[i].temporary.c_str(), O_RDONLY | O_CLOEXEC));
      if (file.is_open() ? ::fsync(file.number()) != 0 : errno != EACCES)
        throw cannot_write(files_[i].place, errno);
    });
  }

  // An old file is exchanged with the new one where the file system can, so that it can be put back.
  void put_in_place() {
    for (File& file : files_) {
      if (exchange(file) == 0) {
        file.state = State::exchanged;
        continue;
      }
      const bool is_new = errno == ENOENT;
      if (::rename(file.temporary.c_str(), file.place.c_str()) != 0) throw cannot_write(file.place, errno);
      file.state = is_new ? State::added : State::final;
    }
  }

  void finish() {
    const std::vector<File> files = std::exchange(files_, {});
    parallel_for(files.size(), [&](size_t i) {
      if (files[i].state == State::exchanged) ::unlink(files[i].temporary.c_str());
    });
    for (const fs::path& directory : std::exchange(made_, {})) directories_.insert(directory / "..");
    if (const std::optional<fs::path> failed = sync_directories(directories_))
      throw cannot_write(*failed, errno);
  }

 private:
  enum class State : u8 { waiting, exchanged, added, final };

  struct File {
    fs::path place;
    fs::path temporary;
    const Pieces* bytes;
    State state = State::waiting;
  };

  static int exchange(const File& file) {
    return ::renameat2(AT_FDCWD, file.temporary.c_str(), AT_FDCWD, file.place.c_str(), RENAME_EXCHANGE);
  }

  void make_directory(const fs::path& directory) {
    if (directory.empty() || fs::is_directory(directory)) return;
    make_directory(directory.parent_path());
    if (fs::create_directory(directory)) made_.push_back(directory);
  }

  static void write(const File& file, bool is_one_of_many) {
    const Descriptor out(
        ::open(file.temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
    const auto write_piece = [&](const std::string& piece) { return write_all(out.number(), piece); };
    if (!out.is_open() || !std::ranges::all_of(*file.bytes, write_piece))
      throw cannot_write(file.place, errno);
    if (struct stat old{}; ::lstat(file.place.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
      copy_permissions(file.place.c_str(), old.st_mode, out.number());
      copy_owner(old, out.number());
    }
    if (!is_one_of_many) start_writing_back(out.number());
  }

  fs::path root_;
  std::vector<File> files_;
  std::set<fs::path> directories_;
  std::vector<fs::path> made_;
};

Error as_error(const fs::filesystem_error& error) {
  return cannot_write(error.path1(), error.code().value());
}

}  // namespace

TreeOutput::TreeOutput(std::string root, const Tree& tree) try : root_(std::move(root)), tree_(&tree) {
  if (is_inherited(root_))
    throw Error(diag::tree_to_stream, "the output is a tree of files, and cannot go to a stream");
  for (const auto& [path, pieces] : tree) check_file(root_, path, tree);
  check_links(root_, tree);
} catch (const fs::filesystem_error& error) {
  throw as_error(error);
}

void TreeOutput::commit(std::atomic<bool>& is_written) const try {
  const std::unique_lock signals_wait = Output::delay_abandoning();
  Staging staging(root_, *tree_);
  staging.prepare();
  staging.put_in_place();
  is_written = true;
  staging.finish();
} catch (const fs::filesystem_error& error) {
  throw as_error(error);
}

}  // namespace profuse
