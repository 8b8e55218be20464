#include "stages/read/archive_walk.h"

#include <fmt/ranges.h>

namespace profuse::diag {
constexpr Diagnostic empty_archive{"empty-archive", "its host probably ran nothing"};
constexpr Diagnostic archive_depth_limit{"archive-depth-limit", "unpack the outer archives"};
constexpr Diagnostic no_member_included{
    "no-member-included", "--include selects among an archive's members, so give it their names too"};
constexpr Diagnostic unreadable_member_name{"unreadable-member-name", "make the archive with names in UTF-8"};
}  // namespace profuse::diag

namespace profuse {

ArchiveWalk::ArchiveWalk(std::unique_ptr<Archive> archive, const Input& input, const Selection& selection)
    : input_(&input), selection_(&selection), path_{input.relative_path()} {
  levels_.push_back({std::move(archive)});
}

std::string ArchiveWalk::name() const { return fmt::to_string(fmt::join(std::span(path_).subspan(1), ":")); }

void ArchiveWalk::warn(const Message& warning) {
  warnings_.push_back(path_.size() > 1 ? Error(warning).within(name()).message() : warning);
}

std::optional<ArchiveWalk::Step> ArchiveWalk::next(Loader& loader) {
  while (!levels_.empty()) {
    loader.reset();
    path_.resize(levels_.size());
    Archive& archive = *levels_.back().archive;
    std::optional<Step> step;
    try {
      const std::optional<Archive::Member> member = archive.next();
      for (const Message& warning : archive.take_warnings()) warn(warning);
      step = member ? enter(*member, loader) : leave();
    } catch (...) {
      step = Step{name(), message_of_current_exception(), false, archive.is_over()};
      // Drop every archive that the fault has ended, so that the fault is reported only once.
      while (!levels_.empty() && levels_.back().archive->is_over()) levels_.pop_back();
    }
    if (!step) continue;
    for (Level& level : levels_) level.has_taken = true;
    return step;
  }
  return std::nullopt;
}

// An archive that --roots names gives only the children of its folder that no --exclude names.
bool ArchiveWalk::is_in_wanted_root() {
  if (!input_->is_archive_of_roots() || levels_.size() > 1) return true;
  const std::string member = matching_path(path_.back());
  const std::optional<std::string_view> child = input_->child_with(member);
  has_roots_folder_ |= child.has_value();
  return child && !selection_->is_excluded(std::string(*child));
}

std::optional<ArchiveWalk::Step> ArchiveWalk::enter(const Archive::Member& member, Loader& loader) {
  Archive& archive = *levels_.back().archive;
  levels_.back().has_members = true;
  path_.push_back(member.name.value_or(""));
  if (path_.back().empty()) path_.back() = "(a member with no readable name)";
  Choice choice = !member.name || is_in_wanted_root() ? selection_->choose(path_) : Choice::exclude;
  if (!member.name && selection_->has_filters()) {
    warn(Message(diag::unreadable_member_name, "it is taken, since no filter can be applied to it"));
    choice = Choice::take;
  }

  const bool is_named = is_named_as_archive(path_.back());
  std::unique_ptr<Archive> inner;
  if (choice == Choice::take || (choice == Choice::take_if_archive && is_named)) {
    inner = loader.open(archive, member.stated_size, Loader::Intent::load, is_named);
    if (!inner) return Step{.name = name(), .path = path_.back()};
  } else if (choice == Choice::take_if_archive && member.is_regular) {
    try {
      inner = loader.open(archive, member.stated_size, Loader::Intent::peek, is_named);
    } catch (const Error& error) {
      if (archive.is_over() || error.message().is_fatal) throw;
      warn(unexamined(error));
    }
  }
  if (!inner) {
    ++excluded_;
    return std::nullopt;
  }
  if (levels_.size() == Archive::max_depth) {
    return Step{
        name(),
        Message(diag::archive_depth_limit, "archives are nested more than {} deep", Archive::max_depth),
        false, true};
  }
  levels_.push_back({std::move(inner)});
  return std::nullopt;
}

std::optional<ArchiveWalk::Step> ArchiveWalk::leave() {
  const bool has_members = levels_.back().has_members;
  const bool is_included = selection_->choose(path_) == Choice::take;
  if (has_members && !levels_.back().has_taken && is_included && !selection_->includes.empty())
    warn(Message(diag::no_member_included, "the archive's name matches --include, but no member is taken"));
  levels_.pop_back();
  if (levels_.empty() && input_->roots_folder && !has_roots_folder_)
    return Step{name(), Error(diag::missing_file, "it has no file in a folder '{}'", *input_->roots_folder)
                            .fatal()
                            .message()};
  if (has_members) return std::nullopt;
  return Step{name(), Message(diag::empty_archive, "the archive has no members, and is passed over"), true};
}

}  // namespace profuse
