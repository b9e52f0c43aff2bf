#include "tool/validate/plan/Revisions.h"

#include "checks/CheckInfo.h"
#include "tool/project/Git.h"
#include "tool/project/Tree.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy::validate {
namespace {

/// The name and value of an option of the tunable checks; unused if the name is
/// empty.
using Setting = std::pair<StringRef, StringRef>;

struct Variant {
  llvm::StringLiteral Label;
  Setting Settings[2];
};

constexpr Variant Variants[] = {
    {"fixed"},
    {"8-byte vectors", {{"VectorBytes", "8"}}},
    {"2 vectors per thread", {{"VectorsPerThread", "2"}}},
    {"4 vectors per thread", {{"VectorsPerThread", "4"}}},
    {"4 vectors unrolled", {{"VectorsPerThread", "4"}, {"UnrollFactor", "4"}}},
};

std::unique_ptr<Linter> linterWith(Linter &Source, ArrayRef<Setting> Settings,
                                   const FileTexts &Files) {
  Project Part{Source.toolkit()};
  for (const Unit &Each : Source.units()) {
    if (none_of(make_first_range(Files), [&](const std::string &File) {
          return Source.resultOf(Each).OwnFiles.contains(File);
        }))
      continue;
    Part.Units.push_back(Each);
    for (auto [Name, Value] : Settings)
      for (const CheckInfo &Check : allChecks())
        if (Check.IsTunable && !Name.empty())
          Part.Units.back().Config.Options[(Check.Name + "." + Name).str()] =
              Value;
  }
  return std::make_unique<Linter>(Source.settings(), std::move(Part));
}

std::vector<Finding> unsafeFindings(Linter &Source, const FileTexts &Files) {
  if (none_of(Source.units(), [](const Unit &Each) {
        return any_of(allChecks(), [&](const CheckInfo &Check) {
          return Check.IsTunable && Each.Config.Options.contains(
                                        (Check.Name + ".UnsafeFixes").str());
        });
      }))
    return {};
  std::unique_ptr<Linter> Safe = linterWith(
      Source, {Setting("UnsafeFixes", "false"), Setting("LeastGain", "0")},
      Files);
  std::vector<Finding> Unsafe;
  for (const Finding &Found : Source.lint().Findings)
    if (!Found.Fix.empty() &&
        none_of(Safe->lint().Findings,
                [&](const Finding &Other) { return Other.Fix == Found.Fix; }))
      Unsafe.push_back(Found);
  return Unsafe;
}

/// Adds the old text of each file in the checkout \p Root that was edited since
/// \p Name and that \p Source reads.
Error addOldTexts(Linter &Source, StringRef Root, StringRef Name,
                  FileTexts &Old) {
  Expected<std::string> Commit =
      runGit(Root, {"rev-parse", "--verify", "--end-of-options",
                    (Name + "^{commit}").str()});
  if (!Commit)
    return createStringError("cannot find the revision '" + Name + "' in '" +
                             Root + "': " + toString(Commit.takeError()));
  StringRef Hash = StringRef(*Commit).trim();
  Expected<std::string> Edited =
      runGit(Root, {"diff", "--name-only", "--no-renames", "--diff-filter=M",
                    "-z", "--relative", Hash, "--"});
  if (!Edited)
    return Edited.takeError();
  for (StringRef Path : split(*Edited, StringRef("\0", 1))) {
    std::string File = realPath(joinPath(Root, Path));
    if (Path.empty() || Source.unitsReading(File).empty())
      continue;
    Expected<std::string> Text =
        runGit(Root, {"cat-file", "blob", (Hash + ":./" + Path).str()});
    if (!Text)
      return Text.takeError();
    Old[File] = std::move(*Text);
  }
  return Error::success();
}

} // namespace

FixPlan Revisions::changes(size_t Index) const {
  FixPlan Changed;
  for (const auto &[File, Text] : All[IsGiven ? 0 : Index].Texts)
    Changed.Files.push_back(
        IsGiven ? FixedFile{File, Text, sourceTextOrEmpty(File)}
                : FixedFile{File, sourceTextOrEmpty(File), Text});
  return Changed;
}

Revisions currentRevision() { return {{{"original"}}}; }

Revisions fixedRevisions(Linter &Source, bool Tune) {
  FixPlan Plan = planFixes(Source);
  FileTexts Fixed = Plan.texts();
  Revisions Made{{{"original"}, {Variants[0].Label.str(), Fixed}},
                 Source.lint().Findings,
                 unsafeFindings(Source, Fixed),
                 Plan.Remaining.Findings};
  FileTexts Affected;
  for (const Finding &Found : Plan.Applied)
    if (checkNamed(Found.Check).IsTunable)
      for (const Edit &Change : Found.Fix)
        Affected.try_emplace(Change.File);
  if (!Tune || Affected.empty())
    return Made;
  for (const Variant &Other : drop_begin(Variants)) {

    FileTexts Texts =
        planFixes(*variantLinter(Source, Other.Label, Affected)).texts();
    Texts.insert(Fixed.begin(), Fixed.end());
    Made.All.push_back({Other.Label.str(), std::move(Texts)});
  }
  return Made;
}

Expected<Revisions> revisionsSince(Linter &Source, StringRef Name) {
  Source.lint();
  std::set<std::string> Roots;
  for (const Unit &Each : Source.units())
    Roots.insert(treeRoot(sys::path::parent_path(Each.File)));
  FileTexts Old;
  for (const std::string &Root : Roots)
    if (Error Failure = addOldTexts(Source, Root, Name, Old))
      return Failure;

  Revisions Made{{{"original", Old}, {"working tree"}}};
  Made.IsGiven = true;
  Made.Remaining = Source.lint().Findings;
  SetVector<const Unit *> Readers;
  for (const std::string &File : make_first_range(Old))
    Readers.insert_range(Source.unitsReading(File));
  for (const UnitResult &Found :
       Source.relint(Source.results().vec(), Readers.getArrayRef(), Old)) {
    append_range(Made.Findings, Found.Findings);
    for (const std::string &File : make_first_range(Found.OwnFiles))
      if (Source.unitsReading(File).empty() && sys::fs::exists(File))
        Made.OnceRead.insert(File);
  }
  return Made;
}

std::vector<std::string> variantLabels() {
  std::vector<std::string> Labels;
  for (const Variant &Each : Variants)
    Labels.push_back(Each.Label.str());
  return Labels;
}

std::unique_ptr<Linter> variantLinter(Linter &Source, StringRef Label,
                                      const FileTexts &Files) {
  const Variant &Chosen = *find_if(
      Variants, [&](const Variant &Each) { return Each.Label == Label; });
  return linterWith(Source, Chosen.Settings, Files);
}

} // namespace cudatidy::validate
