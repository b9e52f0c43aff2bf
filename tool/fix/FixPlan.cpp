// Fixes are made in rounds. Each applies those that do not get in each other's
// way, in memory, and lints the affected units again. That shows whether the
// result parses under every configuration, and gives the next round's fixes.

#include "tool/fix/FixPlan.h"

#include "tool/fix/Rewrite.h"
#include "tool/support/StagedFile.h"
#include "llvm/ADT/ScopeExit.h"
#include <csignal>
#include <set>

using namespace llvm;

namespace cudatidy {
namespace {

using Batch = std::vector<const Finding *>;

/// Names findings in a way that edits nearby do not change.
using Subject = std::tuple<std::string, std::string, std::string>;

Subject subjectOf(const Finding &Found) {
  return {Found.Message.Where.File, Found.Function, Found.Check};
}

/// Which file must be written before which, so that an interruption never
/// leaves a new launch with an old kernel.
class WriteOrder {
public:
  /// Returns false, and adds nothing, if no order would suit all fixes.
  bool add(const Finding &Found) {
    const std::string &Kernel = Found.Message.Where.File;
    std::set<std::string> Earlier;
    std::vector<std::string> Unused;
    visit(Kernel, Earlier, Unused);
    if (any_of(Found.Fix, [&](const Edit &Change) {
          return Change.File != Kernel && Earlier.contains(Change.File);
        }))
      return false;
    for (const Edit &Change : Found.Fix)
      After[Change.File].insert(Kernel);
    return true;
  }

  std::vector<std::string> sorted() const {
    std::set<std::string> Seen;
    std::vector<std::string> Order;
    for (const auto &[File, Earlier] : After)
      visit(File, Seen, Order);
    return Order;
  }

private:
  void visit(const std::string &File, std::set<std::string> &Seen,
             std::vector<std::string> &Order) const {
    if (!Seen.insert(File).second)
      return;
    if (auto Known = After.find(File); Known != After.end())
      for (const std::string &Earlier : Known->second)
        visit(Earlier, Seen, Order);
    Order.push_back(File);
  }

  std::map<std::string, std::set<std::string>> After;
};

/// The edits of one round. One that two fixes share is made once.
class EditSet {
public:
  bool conflictsWith(const Edit &Change) const {
    auto Next = Edits.lower_bound(Change);
    if (Next != Edits.end() && *Next == Change)
      return false;
    return (Next != Edits.end() && overlap(*Next, Change)) ||
           (Next != Edits.begin() && overlap(*std::prev(Next), Change));
  }
  void add(const Finding &Found) {
    Edits.insert(Found.Fix.begin(), Found.Fix.end());
  }
  std::map<std::string, std::vector<Edit>> byFile() const {
    std::map<std::string, std::vector<Edit>> Files;
    for (const Edit &Change : Edits)
      Files[Change.File].push_back(Change);
    return Files;
  }

private:
  std::set<Edit> Edits;
};

/// Why \p After is worse than \p Before; empty if it is not.
std::string damage(const UnitResult &Before, const UnitResult &After) {
  if (After.Covered == Coverage::Skipped)
    return After.Causes.front();
  if (After.MissingHeaders != Before.MissingHeaders)
    return "a header is missing";
  std::vector<std::string> New;
  std::ranges::set_difference(After.Errors, Before.Errors,
                              std::back_inserter(New));
  return New.empty() ? "" : New.front();
}

class Planner {
public:
  Planner(Linter &Source, function_ref<bool(const Finding &)> Wanted)
      : Source(Source), Wanted(Wanted) {}

  FixPlan run(FixPlan Earlier) {
    Plan.Remaining = Source.lint();
    Results = Source.results().vec();
    if (!Earlier.Files.empty())
      resume(std::move(Earlier));
    for (Batch Fixes = choose(); !Fixes.empty(); Fixes = choose()) {
      while (!Fixes.empty() && !attempt(Fixes)) {
      }
      Plan.Remaining =
          combine(Source.units(), Results, Source.settings().Excludes);
    }
    for (const std::string &File : Order.sorted())
      if (auto Text = Texts.find(File);
          Text != Texts.end() && Text->second != Originals[File])
        Plan.Files.push_back({File, Originals[File], Text->second});
    return std::move(Plan);
  }

private:
  void resume(FixPlan Earlier) {
    Texts = Earlier.texts();
    std::set<const Unit *> Readers;
    for (const FixedFile &Fixed : Earlier.Files) {
      Originals[Fixed.File] = Fixed.Before;
      for (const Unit *Reader : Source.unitsReading(Fixed.File))
        Readers.insert(Reader);
    }
    for (const Finding &Found : Earlier.Applied)
      Order.add(Found);
    Results = Source.relint(Results, to_vector(Readers), Texts);
    Plan = {{},
            std::move(Earlier.Applied),
            std::move(Earlier.Refused),
            combine(Source.units(), Results, Source.settings().Excludes)};
  }

  bool isOpen(const Finding &Found) const {
    return !Found.Fix.empty() && (!Wanted || Wanted(Found)) &&
           none_of(Plan.Refused, [&](const RefusedFix &Each) {
             return subjectOf(Each.Found) == subjectOf(Found) &&
                    Each.Found.Message.Where.LineText ==
                        Found.Message.Where.LineText;
           });
  }

  void refuse(const Finding &Found, const Twine &Reason) {
    Plan.Refused.push_back({Found, Reason.str()});
  }

  Batch choose() {
    std::map<Subject, size_t> Counts;
    for (const Finding &Found : Plan.Remaining.Findings)
      ++Counts[subjectOf(Found)];
    Allowance.merge(Counts);

    Batch Chosen;
    EditSet Edits;
    // Two checks may mean different things by one function without overlapping.
    std::map<std::pair<std::string, std::string>, std::string> Turns;
    for (const Finding &Found : Plan.Remaining.Findings) {
      if (!isOpen(Found) || Allowance[subjectOf(Found)] == 0 ||
          any_of(Found.Fix, [&](const Edit &Change) {
            return Edits.conflictsWith(Change);
          }))
        continue;
      if (Error Failure = load(Found)) {
        refuse(Found, toString(std::move(Failure)));
      } else if (!Order.add(Found)) {
        refuse(Found, "its files cannot be written in a safe order along with "
                      "the other fixes; run --fix again");
      } else if (Turns
                     .try_emplace({Found.Message.Where.File, Found.Function},
                                  Found.Check)
                     .first->second == Found.Check) {
        Edits.add(Found);
        Chosen.push_back(&Found);
      }
    }
    return Chosen;
  }

  /// Reads the files of a fix, which must be those that were linted.
  Error load(const Finding &Found) {
    for (const Edit &Change : Found.Fix) {
      if (Originals.contains(Change.File))
        continue;
      Expected<std::string> Text = readFile(Change.File);
      if (!Text)
        return Text.takeError();
      for (const Unit *Reader : Source.unitsReading(Change.File))
        if (Source.resultOf(*Reader).OwnFiles.at(Change.File) != digest(*Text))
          return createStringError("'" + displayPath(Change.File) +
                                   "' changed while it was linted");
      Originals[Change.File] = std::move(*Text);
    }
    return Error::success();
  }

  /// Applies \p Fixes if the result parses. Otherwise takes some of them out.
  bool attempt(Batch &Fixes) {
    EditSet Edits;
    for (const Finding *Found : Fixes)
      Edits.add(*Found);
    FileTexts Trial = Texts;
    std::set<const Unit *> Readers;
    for (const auto &[File, Changes] : Edits.byFile()) {
      std::string &Text =
          Trial.try_emplace(File, Originals[File]).first->second;
      Text = rewrite(Text, Changes);
      for (const Unit *Reader : Source.unitsReading(File))
        Readers.insert(Reader);
    }

    std::vector<const Unit *> Affected(Readers.begin(), Readers.end());
    std::vector<UnitResult> After = Source.relint(Results, Affected, Trial);
    bool Parses = true;
    for (const Unit *Reader : Affected) {
      size_t Index = Source.indexOf(*Reader);
      std::string Cause = damage(Results[Index], After[Index]);
      if (!Cause.empty() && std::exchange(Parses, false))
        narrow(Fixes, *Reader, Cause);
    }
    if (!Parses)
      return false;

    Results = std::move(After);
    Texts = std::move(Trial);
    for (const Finding *Found : Fixes) {
      size_t &Left = Allowance[subjectOf(*Found)];
      Left -= Left > 0;
      Plan.Applied.push_back(*Found);
    }
    return true;
  }

  /// Puts off half of the fixes that may have broken \p Broken, or refuses the
  /// only one.
  void narrow(Batch &Fixes, const Unit &Broken, const std::string &Cause) {
    const auto &Read = Source.resultOf(Broken).OwnFiles;
    auto Suspects =
        std::partition(Fixes.begin(), Fixes.end(), [&](const Finding *Found) {
          return none_of(Found->Fix, [&](const Edit &Change) {
            return Read.contains(Change.File);
          });
        });
    ptrdiff_t Count = Fixes.end() - Suspects;
    if (Count == 1)
      refuse(**Suspects, "with it, '" + displayPath(Broken.File) +
                             "' does not parse: " + Cause);
    Fixes.erase(Suspects + Count / 2, Fixes.end());
  }

  Linter &Source;
  function_ref<bool(const Finding &)> Wanted;
  std::vector<UnitResult> Results;
  FileTexts Originals;
  FileTexts Texts;
  WriteOrder Order;
  /// A subject gets no more fixes than it had findings when first seen, so that
  /// a fix that leaves its finding in place is not applied without end.
  std::map<Subject, size_t> Allowance;
  FixPlan Plan;
};

} // namespace

FileTexts FixPlan::texts() const {
  FileTexts Texts;
  for (const FixedFile &Fixed : Files)
    Texts[Fixed.File] = Fixed.After;
  return Texts;
}

FixPlan planFixes(Linter &Source, function_ref<bool(const Finding &)> Wanted,
                  FixPlan Earlier) {
  return Planner(Source, Wanted).run(std::move(Earlier));
}

Error writeFixes(const FixPlan &Plan) {
  std::vector<StagedFile> Staged;
  for (const FixedFile &Fixed : Plan.Files) {
    Expected<std::string> Now = readFile(Fixed.File);
    if (!Now)
      return Now.takeError();
    if (*Now != Fixed.Before)
      return createStringError("'" + displayPath(Fixed.File) +
                               "' changed while it was linted");
    auto Next = StagedFile::create(Fixed.File, Fixed.After, /*Durable=*/true);
    if (!Next)
      return Next.takeError();
    Staged.push_back(std::move(*Next));
  }

  sigset_t All;
  sigset_t Before;
  ::sigfillset(&All);
  ::sigprocmask(SIG_BLOCK, &All, &Before);
  scope_exit Unblock([&] { ::sigprocmask(SIG_SETMASK, &Before, nullptr); });
  for (StagedFile &Next : Staged)
    if (Error Failure = Next.commit())
      return Failure;
  return Error::success();
}

} // namespace cudatidy
