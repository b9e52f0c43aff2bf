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

constexpr StringRef PlainFix = "fixed";

/// By the full names of the options.
using OptionValues = std::map<std::string, std::string>;

std::unique_ptr<Linter> linterWith(Linter &Source, const OptionValues &Settings,
                                   const FileTexts &Files) {
  Project Part{Source.toolkit()};
  for (const Unit &Each : Source.units()) {
    if (none_of(make_first_range(Files), [&](const std::string &File) {
          return Source.resultOf(Each).OwnFiles.contains(File);
        }))
      continue;
    Part.Units.push_back(Each);
    for (const auto &[Name, Value] : Settings)
      Part.Units.back().Config.Options[Name] = Value;
  }
  return std::make_unique<Linter>(Source.settings(), std::move(Part));
}

std::vector<Finding> unsafeFindings(Linter &Source, const FileTexts &Files) {
  OptionValues Strict;
  for (const CheckInfo &Check : allChecks())
    if (const std::string Name = (Check.Name + ".UnsafeFixes").str();
        Check.Kind == CheckKind::Optimisation &&
        any_of(Source.units(), [&](const Unit &Each) {
          return Each.Config.Options.contains(Name);
        })) {
      Strict[Name] = "false";
      Strict[(Check.Name + ".LeastGain").str()] = "0";
    }
  if (Strict.empty())
    return {};
  std::unique_ptr<Linter> Safe = linterWith(Source, Strict, Files);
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
  Revisions Made{{{"original"}, {PlainFix.str(), Fixed}},
                 Source.lint().Findings,
                 unsafeFindings(Source, Fixed),
                 Plan.Remaining.Findings};
  for (const CheckInfo &Check : Tune ? allChecks() : ArrayRef<CheckInfo>()) {
    FileTexts Affected;
    for (const Finding &Found : Plan.Applied)
      if (Found.Check == Check.Name)
        for (const Edit &Change : Found.Fix)
          Affected.try_emplace(Change.File);
    if (Affected.empty())
      continue;
    for (const FixVariant &Other : Check.Variants) {
      FileTexts Texts =
          planFixes(*variantLinter(Source, Other.Label, Affected)).texts();
      Texts.insert(Fixed.begin(), Fixed.end());
      Made.All.push_back({Other.Label.str(), std::move(Texts)});
    }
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
  std::vector<std::string> Labels{PlainFix.str()};
  for (const CheckInfo &Check : allChecks())
    for (const FixVariant &Each : Check.Variants)
      Labels.push_back(Each.Label.str());
  return Labels;
}

std::unique_ptr<Linter> variantLinter(Linter &Source, StringRef Label,
                                      const FileTexts &Files) {
  OptionValues Settings;
  for (const CheckInfo &Check : allChecks())
    for (const FixVariant &Each : Check.Variants)
      for (const auto &[Name, Value] : Each.Settings)
        if (Each.Label == Label && !Name.empty())
          Settings[(Check.Name + "." + Name).str()] = Value;
  return linterWith(Source, Settings, Files);
}

} // namespace cudatidy::validate
