#include "fixits/repair/Lanes.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/repair/WideAccess.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudatidy {

namespace {

/// Follows some bytes of a stored vector back to the lanes that they come from.
class LaneSearch {
public:
  LaneSearch(const KernelModel &Kernel, const ValueFlow &Flow, int64_t Lanes)
      : Kernel(Kernel), Flow(Flow), Lanes(Lanes) {}

  /// The last lane of any load that the bytes of \p Store's value from \p Begin
  /// up to \p End depend on; -1 for none.
  int64_t lastLaneIn(const Step &Store, int64_t Begin, int64_t End);

private:
  static constexpr int64_t Whole = INT32_MAX;

  void follow(const Step &Taken, int64_t Begin = 0, int64_t End = Whole) {
    Pending.insert({Flow.idOf(Taken), Begin, End});
  }
  void followRead(const Step &Read, int64_t Begin, int64_t End);
  void followOperation(const Step &Taken, int64_t Begin, int64_t End);

  const KernelModel &Kernel;
  const ValueFlow &Flow;
  const int64_t Lanes;
  llvm::SetVector<std::tuple<StepId, int64_t, int64_t>> Pending;
  int64_t Last = -1;
};

} // namespace

/// The one object that \p Writer stores to; the log also has its members.
static std::optional<MemoryRange> targetOf(const Step &Writer) {
  const auto *Found = llvm::find_if(Writer.Targets, [&](MemoryRange Outer) {
    return llvm::all_of(Writer.Targets, [&](MemoryRange Inner) {
      const int64_t Gap =
          (Inner.Address - Outer.Address).constant().value_or(-1);
      return Inner.Bytes != 0 && Gap >= 0 && Gap + Inner.Bytes <= Outer.Bytes;
    });
  });
  return Found == Writer.Targets.end() ? std::nullopt : std::optional(*Found);
}

void LaneSearch::followRead(const Step &Read, int64_t Begin, int64_t End) {
  const MemoryRange &Source = Read.Source;
  if (Source.Bytes != 0)
    End = std::min(End, Source.Bytes);
  for (const Access &Load : Kernel.Accesses)
    if (isGlobalVector(Load) &&
        baseOf(Load.Address.Value) == baseOf(Source.Address))
      Last = std::max(Last, Load.Address.Value == Source.Address && End != Whole
                                ? (End - 1) * Lanes / Load.Bytes
                                : Lanes - 1);
  for (StepId Id : Read.Inputs) {
    const Step &Writer = Flow[Id];
    const std::optional<MemoryRange> Target = targetOf(Writer);
    const std::optional<int64_t> Gap =
        Target ? (Source.Address - Target->Address).constant() : std::nullopt;
    if (!Target || !Gap || End == Whole)
      follow(Writer);
    else if (*Gap + End > 0 && *Gap + Begin < Target->Bytes)
      follow(Writer, std::max<int64_t>(*Gap + Begin, 0),
             std::min(*Gap + End, Target->Bytes));
  }
}

/// Whether \p Node gives an object the bytes of another, each in its place.
static bool copiesObject(const Stmt *Node) {
  if (const auto *New = dyn_cast<CXXConstructExpr>(Node))
    return New->getConstructor()->isCopyOrMoveConstructor() &&
           New->getConstructor()->isTrivial();
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
  return Call && Call->getOperator() == OO_Equal && Call->getDirectCallee() &&
         Call->getDirectCallee()->isTrivial();
}

void LaneSearch::followOperation(const Step &Taken, int64_t Begin,
                                 int64_t End) {
  const int64_t Size =
      End == Whole ? 0 : targetOf(Taken).value_or(MemoryRange()).Bytes;
  if (Size != 0 && copiesObject(Taken.Node))
    for (StepId Id : llvm::reverse(Taken.Inputs))
      if (Flow[Id].Kind == StepKind::Read && Flow[Id].Source.Bytes == Size)
        return follow(Flow[Id], Begin, End);
  // `make_float4` and its kin put each argument into its own lane.
  const auto *Call = dyn_cast<CallExpr>(Taken.Node);
  const RecordDecl *Record =
      Call ? Call->getType()->getAsRecordDecl() : nullptr;
  if (Size != 0 && Record && Call->getNumArgs() == Taken.Inputs.size() &&
      !Taken.Inputs.empty() &&
      libraryCallee(Call) == ("make_" + Record->getName()).str()) {
    const int64_t Bytes = Size / Call->getNumArgs();
    for (int64_t Lane = Begin / Bytes; Lane * Bytes < End; ++Lane)
      follow(Flow[Taken.Inputs[Lane]]);
    return;
  }
  for (StepId Id : Taken.Inputs)
    follow(Flow[Id]);
}

int64_t LaneSearch::lastLaneIn(const Step &Store, int64_t Begin, int64_t End) {
  follow(Store, Begin, End);
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    const auto [Id, From, To] = Pending[Next];
    if (Flow[Id].Kind == StepKind::Read)
      followRead(Flow[Id], From, To);
    else
      followOperation(Flow[Id], From, To);
  }
  return Last;
}

static bool dependsOnData(Term Value) {
  return Value && (mentionsKind(Value, SymbolKind::Data) ||
                   mentionsKind(Value, SymbolKind::Opaque));
}

llvm::Error keepsLanesApart(const KernelModel &Kernel, int64_t Lanes) {
  auto Refuse = [](const Stmt *Place, const Twine &What) {
    return refuse(Place, "in a last, partial vector " + What +
                             "; add a tail for the last elements");
  };
  if (!Kernel.Flow || !Kernel.Incomplete.empty() || !Kernel.Escapes.empty())
    return Refuse(Kernel.Function->getBody(),
                  "code that is not followed would get the missing elements");
  for (const Effect &Does : Kernel.Effects)
    if (Does.Kind != EffectKind::ThreadIndex)
      return Refuse(Does.Calls.empty() ? Does.Node : Does.Calls.front(),
                    "this could act on the missing elements");
  for (const Step &Taken : Kernel.Flow->steps()) {
    const Stmt *Place = Taken.siteAt(0);
    if (dependsOnData(Taken.Source.Address) ||
        llvm::any_of(
            Taken.Targets,
            [](MemoryRange To) { return dependsOnData(To.Address); }) ||
        (!Taken.Targets.empty() && llvm::any_of(Taken.Guard, dependsOnData)))
      return Refuse(Place, "the missing elements could steer this");
    if (llvm::all_of(Taken.Targets, [](MemoryRange To) {
          return !localsAt(To.Address).empty();
        }))
      continue;
    const MemoryRange Target = targetOf(Taken).value_or(MemoryRange());
    if (llvm::none_of(Kernel.Accesses, [&](const Access &Made) {
          return Made.Kind == AccessKind::Store && isGlobalVector(Made) &&
                 Target == MemoryRange{Made.Address.Value, Made.Bytes};
        }))
      return Refuse(Place, "this could store the missing elements");
    const int64_t Bytes = Target.Bytes / Lanes;
    for (int64_t Lane = 0; Lane + 1 < Lanes; ++Lane)
      if (LaneSearch(Kernel, *Kernel.Flow, Lanes)
              .lastLaneIn(Taken, Lane * Bytes, (Lane + 1) * Bytes) > Lane)
        return Refuse(Place, "a missing element could reach one that this "
                             "stores");
  }
  return llvm::Error::success();
}

} // namespace cudatidy
