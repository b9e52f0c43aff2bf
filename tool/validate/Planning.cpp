#include "tool/validate/Planning.h"

#include "checks/CheckInfo.h"
#include "tool/support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy::validate {
namespace {

bool needsPlan(const UnitResult &Linted, const Revisions &Tree) {
  if (Linted.Covered == Coverage::Skipped || Linted.Kernels.empty())
    return false;
  // A launch in another file may be all that changed.
  bool IsLinked = !Linted.Linkable.empty() && Tree.IsGiven;
  return Tree.All.size() == 1 || IsLinked ||
         any_of(Linted.Findings,
                [](const Finding &Found) {
                  return checkNamed(Found.Check).Kind !=
                         CheckKind::Optimisation;
                }) ||
         any_of(Tree.All, [&](const Revision &Each) {
           return any_of(make_first_range(Each.Texts),
                         [&](const std::string &File) {
                           return Linted.OwnFiles.contains(File);
                         });
         });
}

void dropRepeats(std::vector<UnitPlan> &Plans) {
  auto PlaceOf = [](const PlannedKernel &Kernel) {
    return std::tuple(Kernel.File, Kernel.Line, Kernel.Name);
  };
  std::set<decltype(PlaceOf({}))> Launched;
  for (const UnitPlan &Plan : Plans)
    for (const PlannedKernel &Kernel : Plan.Kernels)
      if (Kernel.Launched)
        Launched.insert(PlaceOf(Kernel));
  std::set<std::pair<decltype(PlaceOf({})), std::string>> Seen;
  for (UnitPlan &Plan : Plans)
    erase_if(Plan.Kernels, [&](const PlannedKernel &Kernel) {
      return (!Kernel.Launched && Launched.contains(PlaceOf(Kernel))) ||
             !Seen.emplace(PlaceOf(Kernel), Kernel.Versions[0].Fingerprint)
                  .second;
    });
}

void keepFirstInstances(std::vector<UnitPlan> &Plans, size_t Most) {
  std::map<std::pair<std::string, uint32_t>, size_t> Counts;
  for (UnitPlan &Plan : Plans)
    erase_if(Plan.Kernels, [&](const PlannedKernel &Kernel) {
      return ++Counts[{Kernel.File, Kernel.Line}] > Most;
    });
}

} // namespace

std::vector<UnitPlan> planTree(Linter &Source, const Revisions &Tree,
                               const PlanOptions &Options) {
  std::vector<const Unit *> Needed;
  for (const Unit &Each : Source.units())
    if (Each.Flags.Variant.empty() && needsPlan(Source.resultOf(Each), Tree))
      Needed.push_back(&Each);

  std::vector<UnitPlan> Plans(Source.units().size());
  Progress Count(Needed.size());
  runInWorkers(
      Needed.size(), Source.settings().Limits,
      [&](size_t Task) {
        return runtime::toJson(planUnit(Source, *Needed[Task], Tree, Options))
            .str();
      },
      [&](size_t Task, Expected<std::string> Text) {
        Count.advance();
        UnitPlan &Plan = Plans[Source.indexOf(*Needed[Task])];
        if (!Text)
          Plan.Failure = toString(Text.takeError());
        else if (auto Read = runtime::fromJsonText<UnitPlan>(*Text))
          Plan = std::move(*Read);
        else
          Plan.Failure = Read.message();
      });
  dropRepeats(Plans);
  keepFirstInstances(Plans, Options.Instances);
  return Plans;
}

std::string sourcesDigest(const Linter &Source, const Revisions &Tree) {
  std::set<std::string> Parts;
  for (const Unit &Each : Source.units()) {
    std::string Flags = Each.Flags.Standard + join(Each.Flags.Macros, "\n") +
                        join(Each.Flags.NvccSwitches, "\n") +
                        join(Each.Flags.CodeSwitches, "\n");
    Parts.insert((sys::path::filename(Each.File) + Flags).str());
    for (const auto &[File, Digest] : Source.resultOf(Each).OwnFiles)
      Parts.insert((sys::path::filename(File) + Digest).str());
  }
  for (const Revision &Each : ArrayRef(Tree.All).take_front(2))
    for (const std::string &Text : make_second_range(Each.Texts))
      Parts.insert(Each.Label + digest(Text));
  return digest(join(Parts, "\n"));
}

} // namespace cudatidy::validate
