// Fixes are made in rounds. Each applies those that do not get in each other's
// way, in memory, and lints the affected units again. That shows whether the
// result parses under every configuration, and gives the next round's fixes.

#include "tool/fix/FixPlan.h"

#include "tool/fix/Rewrite.h"
#include "llvm/ADT/SmallVectorExtras.h"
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

class Planner {
public:
  Planner(Linter &Source, function_ref<bool(const Finding &)> Wanted,
          TextCheck Builds)
      : Source(Source), Wanted(Wanted), Builds(Builds) {}

  FixPlan run(FixPlan Earlier) {
    Plan.Remaining = Source.lint();
    Results = Source.results().vec();
    if (!Earlier.Files.empty())
      resume(std::move(Earlier));
    for (Batch Fixes = choose(); !Fixes.empty(); Fixes = choose()) {
      while (!Fixes.empty() && !attempt(Fixes)) {
      }
      Plan.Remaining = Source.reportOf(Results);
    }
    for (const std::string &File : Order.sorted())
      if (auto Text = Texts.find(File);
          Text != Texts.end() && Text->second != Originals[File])
        Plan.Files.push_back({File, Originals[File], Text->second});
    Plan.Results = std::move(Results);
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
            Source.reportOf(Results)};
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

  /// Applies \p Fixes if the result builds. Otherwise takes some of them out.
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

    if (Builds && narrow(Fixes, Builds(Trial)))
      return false;
    std::vector<const Unit *> Affected(Readers.begin(), Readers.end());
    std::vector<UnitResult> After = Source.relint(Results, Affected, Trial);
    if (narrow(Fixes, brokenAmong(Source, Affected, Results, After)))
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

  /// For each of \p Broken, puts off half of the fixes that may be the cause,
  /// or refuses the only one. Returns whether any may be.
  bool narrow(Batch &Fixes, ArrayRef<Breakage> Broken) {
    std::set<const Finding *> Out;
    auto IsOut = [&](const Finding *Found) { return Out.contains(Found); };
    for (const Breakage &Each : Broken) {
      auto Suspects = filter_to_vector(Fixes, [&](const Finding *Found) {
        return any_of(Found->Fix, [&](const Edit &Change) {
          return Each.Files.contains(Change.File);
        });
      });
      if (any_of(Suspects, IsOut))
        continue;
      if (Suspects.size() == 1)
        refuse(*Suspects.front(), "with it, " + Each.Cause);
      Out.insert(Suspects.begin() + Suspects.size() / 2, Suspects.end());
    }
    erase_if(Fixes, IsOut);
    return !Out.empty();
  }

  Linter &Source;
  function_ref<bool(const Finding &)> Wanted;
  TextCheck Builds;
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

std::vector<const FixedFile *> FixPlan::changed() const {
  std::vector<const FixedFile *> Changed;
  if (Header && Header->After != Header->Before)
    Changed.push_back(&*Header);
  append_range(Changed, make_pointer_range(Files));
  return Changed;
}

FileTexts FixPlan::texts() const {
  FileTexts Texts;
  for (const FixedFile &Fixed : Files)
    Texts[Fixed.File] = Fixed.After;
  if (Header)
    Texts[Header->File] = Header->After;
  return Texts;
}

FixPlan planFixes(Linter &Source, function_ref<bool(const Finding &)> Wanted,
                  FixPlan Earlier, TextCheck Builds) {
  return Planner(Source, Wanted, Builds).run(std::move(Earlier));
}

void printRefused(const FixPlan &Plan, raw_ostream &Out) {
  for (const auto &[Found, Reason] : Plan.Refused)
    Out << displayPath(Found.Message.Where.File)
        << ": not fixed: " << Found.Check << " in '" << Found.Function
        << "': " << Reason << "\n";
}

} // namespace cudatidy
