#include "tool/validate/plan/UnitPlan.h"

#include "analysis/syntax/Syntax.h"
#include "checks/CheckInfo.h"
#include "tool/validate/plan/Cases.h"
#include "tool/validate/plan/DeviceOnly.h"
#include "tool/validate/plan/Replays.h"
#include "tool/validate/plan/Textures.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using cudatidy::runtime::Purpose;

namespace cudatidy::validate {

/// No kernel gains more than by the lanes of a vector.
constexpr double MostSpeedUp = 16;
namespace {

/// Further launches of a kernel are only replayed.
constexpr size_t MaxMadeUpLaunches = 3;

/// One kernel in one revision.
struct KernelVersion {
  uint32_t Origin;
  Analysis *Unit;
  const FunctionDecl *Function;
  KernelCode Code;
  /// Its launches, or the one that is made up.
  std::vector<LaunchModel> Launches;

  KernelVersion(uint32_t Origin, Analysis &Unit, const FunctionDecl &Function)
      : Origin(Origin), Unit(&Unit), Function(&Function), Code(Function, Unit) {
    // A type that changed elsewhere shows only here.
    for (const Access &Made : model().Accesses)
      Code.Digest += " " + std::to_string(Made.Bytes) + " " +
                     std::to_string(Made.Alignment);
    for (const Launch *Form : Unit.launchForms(Function))
      Launches.emplace_back(Unit, model(), Form);
    if (Launches.empty())
      Launches.emplace_back(Unit, model(), nullptr);
  }

  const KernelModel &model() const { return Unit->model(*Function); }
};

/// Equal for launches that compute their shapes and integers alike.
std::string launchText(const LaunchModel &Model) {
  std::vector<Term> Values(llvm::adl_begin(Model.launch().Grid),
                           llvm::adl_end(Model.launch().Grid));
  llvm::append_range(Values, llvm::drop_begin(Model.shape(), 3));
  for (const Parameter &Formal : Model.kernel().Parameters)
    Values.push_back(Model.argument(Formal));
  std::string Text;
  for (Term Value : Values)
    Text +=
        formulaOf(Value,
                  [&](Term Symbol) { return Model.symbols().lookup(Symbol); }) +
        ";";
  return Text;
}

std::string fingerprintOf(const KernelVersion &Version) {
  return digest(
      Version.Code.Digest +
      llvm::join(llvm::map_range(Version.Launches, launchText), "\n"));
}

bool isRepair(const Finding *Found) {
  return checkNamed(Found->Check).Kind != CheckKind::Optimisation &&
         !Found->Fix.empty();
}

/// The kernel of \p Later that has the symbol of \p Kernel, or else its name.
const FunctionDecl *findIn(Analysis &Later, const FunctionDecl &Kernel) {
  std::string Name = fullName(Kernel);
  const FunctionDecl *Found = nullptr;
  for (const FunctionDecl *Other : Later.kernels())
    if (Other->getName() == Kernel.getName() && fullName(*Other) == Name &&
        (!Found || mangledName(*Other) == mangledName(Kernel)))
      Found = Other;
  return Found;
}

std::string hostName(const LaunchModel &Model) {
  const auto &Trace = Model.launch().Trace;
  return Trace && Trace->Root ? fullName(*Trace->Root) : "";
}

/// The launch of \p Later that has the same place as \p Index of \p Original,
/// among those of the same host function.
const LaunchModel *launchLike(const KernelVersion &Later,
                              const KernelVersion &Original, size_t Index) {
  if (Later.Launches.size() == Original.Launches.size())
    return &Later.Launches[Index];
  auto IsBeside = [&](const LaunchModel &Other) {
    return hostName(Other) == hostName(Original.Launches[Index]);
  };
  auto Before =
      llvm::count_if(ArrayRef(Original.Launches).take_front(Index), IsBeside);
  for (const LaunchModel &Other : Later.Launches)
    if (IsBeside(Other) && Before-- == 0)
      return &Other;
  return nullptr;
}

std::vector<LaunchVersions> pairLaunches(ArrayRef<KernelVersion> Versions) {
  std::vector<LaunchVersions> Paired;
  std::set<std::string> Seen;
  for (size_t I = 0; I < Versions.front().Launches.size(); ++I) {
    LaunchVersions Same;
    std::string Text;
    for (const KernelVersion &Each : Versions)
      if (const LaunchModel *Model = launchLike(Each, Versions.front(), I)) {
        Same.push_back(*Model);
        Text += launchText(*Model);
      }
    if (Same.size() == Versions.size() && Seen.insert(Text).second)
      Paired.push_back(std::move(Same));
  }
  return Paired;
}

class UnitPlanner {
public:
  UnitPlanner(Linter &Source, const Unit &Each, const Revisions &Tree,
              const PlanOptions &Options)
      : Source(Source), Each(Each), Tree(Tree), Options(Options) {}

  /// Parses the revisions one inside the other, so that all are alive at once.
  UnitPlan run() {
    size_t Next = Units.size();
    if (Next == Tree.All.size()) {
      for (const FunctionDecl *Kernel : Units.front()->kernels())
        planKernel(*Kernel);
      addCompilations();
    } else if (Next > 0 && readsSame(Next, Next - 1)) {
      Units.push_back(Units.back());
      run();
    } else if (llvm::Error Failure = Source.analyse(Each, Tree.All[Next].Texts,
                                                    [&](Analysis &Unit) {
                                                      Units.push_back(&Unit);
                                                      run();
                                                    })) {
      Plan.Failure = toString(std::move(Failure));
    }
    return Next == 0 ? std::move(Plan) : UnitPlan();
  }

private:
  bool readsSame(size_t First, size_t Second) const {
    auto TextIn = [&](size_t Index, const std::string &File) {
      auto Found = Tree.All[Index].Texts.find(File);
      return Found == Tree.All[Index].Texts.end() ? StringRef() : Found->second;
    };
    return llvm::all_of(Source.resultOf(Each).OwnFiles, [&](const auto &Entry) {
      return TextIn(First, Entry.first) == TextIn(Second, Entry.first);
    });
  }

  /// The original, and each version that differs from those before it. A repair
  /// may differ in no more than a check on the host.
  std::vector<KernelVersion> versionsOf(const KernelVersion &Original,
                                        bool Repaired) {
    std::vector<KernelVersion> Versions = {Original};
    for (uint32_t I = 1; I < Units.size(); ++I) {
      const FunctionDecl *Later = findIn(*Units[I], *Original.Function);
      if (!Later)
        break;
      KernelVersion Next(I, *Units[I], *Later);
      if ((Repaired && I == 1) ||
          !llvm::is_contained(llvm::map_range(Versions, fingerprintOf),
                              fingerprintOf(Next)))
        Versions.push_back(std::move(Next));
      else if (I == 1)
        break;
    }
    return Versions;
  }

  /// Nothing for a kernel that is to be left out.
  std::optional<Purpose> purposeOf(ArrayRef<const Finding *> Findings,
                                   bool Changed) const {
    if (Tree.All.size() == 1)
      return Purpose::Resources;
    auto Any = [&](auto Test) { return llvm::any_of(Findings, Test); };
    if (!Changed)
      return !Tree.IsGiven && Any([](const Finding *Found) {
        return checkNamed(Found->Check).Kind == CheckKind::Fault;
      })
                 ? std::optional(Purpose::Warning)
                 : std::nullopt;
    if (Tree.IsGiven)
      return Purpose::Comparison;
    return Any(isRepair) ? Purpose::Repair : Purpose::Optimization;
  }

  /// For a kernel with no finding. A fix elsewhere may still reach it, through
  /// a macro for example.
  bool needsTracing(const FunctionDecl &Kernel, const KernelCode &Code) const {
    if (Tree.IsGiven || Units.size() == 1)
      return true;
    const FunctionDecl *Later = findIn(*Units[1], Kernel);
    return Later && KernelCode(*Later, *Units[1]).Digest != Code.Digest;
  }

  void planKernel(const FunctionDecl &Kernel) {
    std::string Name = Kernel.getQualifiedNameAsString();
    size_t &Instances = Planned[Kernel.getLocation()];
    if (Kernel.isInvalidDecl() || Instances == Options.Instances ||

        (!Options.Only.empty() &&
         llvm::none_of(Options.Only, [&](const KernelHints &Wanted) {
           return Wanted.matches(Name);
         })))
      return;
    KernelCode Code(Kernel, *Units.front());
    std::vector<const Finding *> Findings;
    for (const Finding &Found : Tree.Findings)
      if (Code.isSubjectOf(Found))
        Findings.push_back(&Found);
    if (Findings.empty() && !needsTracing(Kernel, Code))
      return;
    KernelVersion Original(0, *Units.front(), Kernel);
    std::vector<KernelVersion> Versions =
        versionsOf(Original, !Tree.IsGiven && llvm::any_of(Findings, isRepair));
    std::optional<Purpose> Goal = purposeOf(Findings, Versions.size() > 1);
    if (!Goal)
      return;
    while (*Goal != Purpose::Optimization && Versions.size() > 2)
      Versions.pop_back();

    ++Instances;
    PlannedKernel &Row = Plan.Kernels.emplace_back();
    Row.Name = fullName(Kernel);
    Row.File = displayPath(Code.Lines.front().File);
    Row.Line = Code.Lines.front().First;
    Row.MainFile = displayPath(Each.File);
    Row.Goal = *Goal;
    Row.Lines = Code.Lines;
    for (const Finding *Found : Findings)
      if (!Found->Fix.empty() && !Tree.IsGiven)
        Row.Fixes.push_back(FixSite::of(*Found));
    // Each fix saves its own part of the kernel's time.
    double Saved = 0;
    for (const Finding *Found : Findings)
      if (!Found->Fix.empty() && !Tree.IsGiven && Found->SpeedPercent != 0) {
        Saved += 1 - 100.0 / Found->SpeedPercent;
        Row.Predicted = 1 / std::max(1 - Saved, 1 / MostSpeedUp);
      }
    Row.Launched = !Units.front()->launchForms(Kernel).empty();
    Row.MayRound = Tree.IsGiven
                       ? Source.settings().Checking.UnsafeFixes
                       : llvm::any_of(Tree.Unsafe, [&](const Finding &Found) {
                           return Code.isSubjectOf(Found);
                         });
    addVersions(Row, Versions);
    if (!Options.WithInputs)
      return;
    CaseOptions Wanted{*Goal, Options.Largest, hintsFor(Name, Options.Hints)};
    Wanted.IsGiven = Tree.IsGiven;
    Wanted.KeepsAlignment = llvm::any_of(Findings, [](const Finding *Found) {
      return !Found->Fix.empty() && checkNamed(Found->Check).FixRestsOnLaunches;
    });
    for (const Finding *Found : Findings) {
      if (checkNamed(Found->Check).Kind == CheckKind::Optimisation ||
          *Goal == Purpose::Resources)
        continue;
      if (*Goal == Purpose::Comparison)
        Wanted.Goal = Purpose::Repair;
      Wanted.StillFaulty |=
          llvm::any_of(Tree.Remaining, [&](const Finding &Left) {
            return checkNamed(Left.Check).Kind != CheckKind::Optimisation &&
                   FixSite::of(Left) == FixSite::of(*Found);
          });
    }
    if (Wanted.Goal == Purpose::Repair || Wanted.Goal == Purpose::Warning)
      Wanted.Faults = KnownFaults(*Units.front(), Original.model());
    // A repair answers for no fault that it leaves standing, also where that
    // check is off.
    if (*Goal == Purpose::Repair) {
      const KnownFaults Left(*Versions.back().Unit, Versions.back().model());
      Wanted.StillFaulty |= !Left.Witnesses.empty();
      llvm::erase_if(Wanted.Faults.Witnesses, [&](const Assignment &Named) {
        return llvm::is_contained(Left.Witnesses, Named);
      });
    }
    if (llvm::Error Obstacle = addLaunches(Row, Versions, Wanted))
      Row.Obstacle = toString(std::move(Obstacle));
  }

  void addVersions(PlannedKernel &Row, ArrayRef<KernelVersion> Versions) {
    for (const KernelVersion &Version : Versions) {
      // A variant that only changes launches needs no compilation of its own.
      const KernelVersion &Built =
          *llvm::find_if(Versions, [&](const KernelVersion &Other) {
            return &Other == &Version ||
                   (Other.Origin > 0 &&
                    Other.Code.Digest == Version.Code.Digest);
          });
      Row.Versions.push_back({Tree.All[Version.Origin].Label, Built.Origin,
                              mangledName(*Built.Function),
                              fingerprintOf(Version)});
      Row.Origins.push_back(Version.Origin);
      Compiled[Built.Origin].insert(Built.Function);
    }
  }

  static llvm::Error addLaunches(PlannedKernel &Row,
                                 ArrayRef<KernelVersion> Versions,
                                 const CaseOptions &Wanted) {
    const KernelModel &Original = Versions.front().model();
    const LaunchModel &First = Versions.front().Launches.front();
    IntervalEvaluator Usual = First.boxOf({});
    std::optional<int64_t> Threads =
        Usual.exactly(First.launch().Block[0] * First.launch().Block[1] *
                      First.launch().Block[2]);
    if (Threads > 0 && Threads <= Original.Arch->MaxBlockThreads)
      Row.BlockThreads = *Threads;
    if (Row.Goal == Purpose::Resources)
      return llvm::Error::success();
    for (const KernelVersion &Version : Versions)
      if (llvm::Error Unfit = checkSignature(Version.model(), Original))
        return Unfit;
    std::vector<LaunchVersions> Launches = pairLaunches(Versions);
    if (Launches.empty())
      return llvm::createStringError(
          "no launch of the new version matches one of the old");

    BufferExtents Memory(Original, Wanted.Hints);
    Row.Unordered = Memory.addsFloatsAtomically();
    for (const Array &Each : Memory.arrays())
      Row.Pointers.push_back(
          {Each.Pointer->Declaration->getFunctionScopeIndex(),
           static_cast<uint32_t>(Each.Pointer->Offset),
           parameterName(*Each.Pointer), Each.Type,
           Each.Stored && !Each.Loaded && Memory.obstacle().empty()});
    for (const LaunchVersions &Same : Launches)
      if (auto Replay = makeReplay(Same);
          !Replay.empty() && llvm::none_of(Original.Parameters, isTexture))
        Row.Replays.push_back(std::move(Replay));

    while (Launches.size() > MaxMadeUpLaunches)
      Launches.pop_back();
    return makeCases(std::move(Launches), Wanted).moveInto(Row.Cases);
  }

  void addCompilations() {
    const UnitResult &Linted = Source.resultOf(Each);
    for (uint32_t Origin = 0; Origin < Units.size(); ++Origin) {
      Compilation &Added = Plan.Compilations.emplace_back(Origin);
      ArrayRef<const FunctionDecl *> Kernels = Compiled[Origin].getArrayRef();
      if (!Kernels.empty() &&
          !(Linted.MissingHeaders.empty() && Linted.Errors.empty())) {
        for (auto &[File, Text] : deviceOnly(Kernels, Linted))
          Added.Reduced.push_back({File, std::move(Text)});
        Added.Prologue =
            standardIncludes(Units[Origin]->context().getSourceManager());
      }
      for (const FunctionDecl *Kernel : Kernels)
        if (!Added.Reduced.empty() || !Units[Origin]->isNamed(*Kernel))
          Added.Epilogue += mentionOf(*Kernel);
    }
  }

  Linter &Source;
  const Unit &Each;
  const Revisions &Tree;
  const PlanOptions &Options;
  /// One for each revision.
  std::vector<Analysis *> Units;
  std::map<uint32_t, llvm::SetVector<const FunctionDecl *>> Compiled;
  /// The instances in the plan, by the place of their template.
  std::map<SourceLocation, size_t> Planned;
  UnitPlan Plan;
};

} // namespace

UnitPlan planUnit(Linter &Source, const Unit &Each, const Revisions &Tree,
                  const PlanOptions &Options) {
  return UnitPlanner(Source, Each, Tree, Options).run();
}

} // namespace cudatidy::validate
