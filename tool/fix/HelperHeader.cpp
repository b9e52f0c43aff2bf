#include "tool/fix/HelperHeader.h"

#include "fixits/edit/Helper.h"
#include "tool/fix/HelperInclude.h"
#include "tool/fix/Rewrite.h"
#include "tool/project/PathFilter.h"
#include "tool/project/Tree.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {
namespace {

constexpr StringLiteral HeaderMark = "Helper code from cuda-tidy.";
constexpr StringLiteral HeaderPreface =
    R"( It is yours to edit: `cuda-tidy --fix` knows the
// file by that sentence, and only adds the parts that are missing.

#pragma once
)";

/// The code of each part by its guard, in order, with lines that end in LF.
using PartTexts =
    MapVector<std::string, std::string, std::map<std::string, unsigned>>;

PartTexts partTextsOf(StringRef Text) {
  PartTexts Parts;
  for (const WrittenPart &Part : findHelperParts(RawText(Text.str())))
    Parts.try_emplace(Part.Guard, withLineEndingOf("\n", Part.in(Text)));
  return Parts;
}

/// A file that gains helper code.
struct Needer {
  FixedFile *Fixed;
  PartTexts Old;
  PartTexts Parts;
};

std::vector<Needer> needersOf(FixPlan &Plan,
                              const std::set<std::string> &Keeping) {
  std::vector<Needer> Needers;
  for (FixedFile &Fixed : Plan.Files) {
    Needer Each{&Fixed, partTextsOf(Fixed.Before), partTextsOf(Fixed.After)};
    if (Each.Parts.size() > Each.Old.size() && !Keeping.contains(Fixed.File))
      Needers.push_back(std::move(Each));
  }
  return Needers;
}

/// Whether Helper gave \p Own a name that \p Shared lacks, to avoid a macro.
bool avoidsMacro(const std::string &Own, StringRef Shared) {
  RawText Code(Own);
  return any_of(Code.tokens(), [&](const RawToken &Each) {
    return Code.text(Each).ends_with("_") && !Shared.contains(Code.text(Each));
  });
}

/// The user's edits of a part count, be they in the header or in the file.
bool canUse(const Needer &User, const PartTexts &Stored,
            const PartTexts &Shared) {
  return all_of(User.Parts, [&](const auto &Part) {
    const auto &[Guard, Code] = Part;
    if (Shared.lookup(Guard) == Code)
      return true;
    return Stored.contains(Guard) && !User.Old.contains(Guard) &&
           !avoidsMacro(Code, Stored.lookup(Guard));
  });
}

bool isHelperHeaderFile(StringRef File) {
  return isHelperHeader(sourceTextOrEmpty(File));
}

/// The default name in \p Folder, or one like it if that is another file's.
std::string defaultHeaderIn(StringRef Folder) {
  for (std::string Stem = "wide";; Stem += "_helper") {
    std::string File = joinPath(Folder, Stem + ".cuh");
    if ((!sys::fs::exists(File) && !sys::fs::is_symlink_file(File)) ||
        isHelperHeaderFile(File))
      return realPath(File);
  }
}

/// Nothing if the files belong to different projects.
std::string chooseHeader(const Linter &Source, ArrayRef<Needer> Needers) {
  StringRef Common = sys::path::parent_path(Needers.front().Fixed->File);
  std::string Root = treeRoot(Common);
  std::set<std::string> Read;
  for (const Needer &Each : Needers) {
    while (!isWithin(Each.Fixed->File, Common))
      Common = sys::path::parent_path(Common);
    for (const Unit *Reader : Source.unitsReading(Each.Fixed->File))
      for (const auto &[File, Digest] : Source.resultOf(*Reader).OwnFiles)
        Read.insert(File);
  }
  if (!isWithin(Common, Root))
    return "";
  std::vector<std::string> Candidates(Read.begin(), Read.end());
  for (StringRef Folder = Common; !Folder.empty() && isWithin(Folder, Root);
       Folder = sys::path::parent_path(Folder))
    Candidates.push_back(defaultHeaderIn(Folder));
  auto IsOwn = [&](StringRef File) {
    return isWithin(File, Root) && !Source.project().Excludes.contains(File);
  };
  for (const std::string &File : Candidates)
    if (IsOwn(File) && isHelperHeaderFile(File))
      return File;
  std::string New = defaultHeaderIn(Common);
  return IsOwn(New) ? New : "";
}

} // namespace

bool isHelperHeader(StringRef Text) { return Text.contains(HeaderMark); }

Error checkHelperHeader(StringRef Path) {
  if (Path.empty() || Path.ends_with("/") ||
      Path.find_first_of("\"\\\n") != StringRef::npos)
    return createStringError("an #include cannot name '" + Path + "'");
  sys::fs::file_status Status;
  std::error_code Failure = sys::fs::status(Path, Status, /*follow=*/false);
  if (Failure == std::errc::no_such_file_or_directory ||
      isHelperHeaderFile(Path))
    return Error::success();
  if (Failure)
    return createStringError("cannot write '" + Path +
                             "': " + Failure.message());
  return createStringError("'" + Path +
                           "' exists, and is no helper header from cuda-tidy; "
                           "give --helper-header another name");
}

void moveHelperToHeader(FixPlan &Plan, const Linter &Source, StringRef Named,
                        const std::set<std::string> &Keeping) {
  std::vector<Needer> Needers = needersOf(Plan, Keeping);
  if (Needers.empty())
    return;
  FixedFile Header{Named.empty() ? chooseHeader(Source, Needers) : Named.str()};
  if (Header.File.empty() || Plan.texts().contains(Header.File))
    return;
  std::optional<std::string> OnDisk = expectedToOptional(readFile(Header.File));
  Header.IsNew = !OnDisk;
  Header.Before = OnDisk.value_or("");

  // Code that had to avoid a macro is longer, and yields to the plain one.
  const PartTexts Stored = partTextsOf(Header.Before);
  if (any_of(Stored.keys(), [](StringRef Guard) {
        return Guard.ends_with(SupersededHelperPart);
      }))
    return;
  PartTexts Offered = Stored;
  for (const Needer &Each : Needers)
    for (const auto &[Guard, Code] : Each.Parts)
      if (std::string &Best = Offered.try_emplace(Guard, Code).first->second;
          !Stored.contains(Guard) && Code.size() < Best.size())
        Best = Code;
  erase_if(Needers,
           [&](const Needer &Each) { return !canUse(Each, Stored, Offered); });
  if (Needers.size() < (Header.IsNew && Named.empty() ? 2 : 1))
    return;

  std::string Added;
  if (Header.IsNew)
    Added = ("// " + HeaderMark + HeaderPreface).str();
  PartTexts Written = Stored;
  for (const Needer &Each : Needers) {
    for (const auto &[Guard, Code] : Each.Parts)
      if (Written.try_emplace(Guard, Code).second)
        Added += "\n" + Code + "\n";
    Each.Fixed->After = includeInPlaceOfParts(RawText(Each.Fixed->After),
                                              Each.Fixed->File, Header.File);
  }
  Header.After =
      Header.Before +
      withLineEndingOf(
          Header.IsNew ? Needers.front().Fixed->Before : Header.Before, Added);
  Plan.Header = std::move(Header);
}

} // namespace cudatidy
