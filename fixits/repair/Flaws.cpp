#include "fixits/repair/Flaws.h"

#include "analysis/judge/LaunchContext.h"
#include "analysis/syntax/Builds.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/plan/KernelUses.h"

using namespace clang;

namespace cudatidy {

llvm::Expected<Edits>
commonEdits(ArrayRef<Flaws> Instances,
            llvm::function_ref<llvm::Expected<Edits>(const Flaws &)> Repair) {
  std::optional<Edits> Common;
  for (const Flaws &Instance : Instances) {
    llvm::Expected<Edits> Own = Instance.empty() ? Edits() : Repair(Instance);
    if (!Own)
      return Own;
    if (Common && *Common != *Own)
      return refuse(
          Instance.Kernel->Function->getLocation(),
          "the instantiations of this template need different repairs");
    Common = std::move(*Own);
  }
  return Common.value_or(Edits());
}

/// Whether \p Other may do to the buffer \p Base what \p Like does.
static bool mayDoLikewise(const Launch &Other, Term Base, const Access &Like,
                          Analysis &Unit) {
  auto Passes = [&](const auto &Argument) {
    return llvm::any_of(Argument, [&](const auto &Part) {
      return Part.second.Value.mentions(Base);
    });
  };
  if (llvm::none_of(Other.Arguments, Passes))
    return false;
  if (!Other.Kernel->hasBody())
    return true;
  const KernelModel &Kernel = Unit.model(*Other.Kernel);
  LaunchContext Run(Kernel, Other);
  return !Kernel.Incomplete.empty() || !Kernel.Escapes.empty() ||
         llvm::any_of(Kernel.Accesses, [&](const Access &Made) {
           return (Made.Kind == Like.Kind || Made.Kind == AccessKind::Atomic) &&
                  Run.origins(Run.bind(Made.Address.Value)).contains(Base);
         });
}

bool roundsSize(Term Value) {
  return static_cast<bool>(findPart(Value, [](Term Part) {
    return Part.kind() == TermKind::Div || Part.kind() == TermKind::Mod;
  }));
}

/// Whether \p Value is made of `n % Lanes` or of `n / Lanes * Lanes`.
static bool locatesRest(Term Value, int64_t Lanes) {
  return llvm::any_of(Value.summands(), [&](const Summand &Part) {
    const TermKind Kind = Part.Monomial.kind();
    return (Kind == TermKind::Mod ||
            (Kind == TermKind::Div && Part.Coefficient % Lanes == 0)) &&
           Part.Monomial.operands()[1].is(Lanes) &&
           Part.Monomial.operands()[0].constantPart() == 0 &&
           !mentionsKind(Part.Monomial, SymbolKind::Base) &&
           !mentionsIndex(Part.Monomial);
  });
}

/// Where code that only the host pass or another build sees names a pointer
/// that
/// \p Form passes, if anywhere.
static SourceLocation findUnseenUser(const Launch &Form, Analysis &Unit) {
  const FunctionDecl *Host = Form.Trace->Root;
  if (!Host || Builds(Unit.context(), Form.Location).branchesIn(*Host).empty())
    return {};
  KernelUses Uses(Unit);
  SourceLocation Unseen;
  findNode(launchSite(Form), [&](const Stmt *Node) {
    if (const VarDecl *Buffer = variableOf(Node);
        Buffer && Buffer->getType()->isPointerType())
      if (const auto Places = Uses.unseenPlacesOf(*Buffer); !Places.empty())
        Unseen = Places.front();
    return Unseen.isValid();
  });
  return Unseen;
}

llvm::Error restIsLeftAlone(const RemainderFault &Fault, Analysis &Unit) {
  const KernelModel &Kernel = *Fault.Where.Kernel;
  const Access &Made = *Fault.Where.Made;
  auto StartOf = [&](const Launch &Start) {
    const Term Pointer = baseOf(Made.Address.Value);
    return Pointer ? bindLaunch(Kernel, Start)(Pointer) : Term();
  };
  const int64_t Lanes = Fault.VectorBytes / Fault.ElementBytes;
  for (const Launch *Form : Unit.launchForms(*Kernel.Function))
    if (llvm::any_of(llvm::make_second_range(Form->Trace->Values),
                     [&](Term Value) { return locatesRest(Value, Lanes); }))
      return refuse(Form->Location,
                    "the function of this launch works out "
                    "the last elements, and may deal with them");
  for (const Launch *Form : Unit.launchForms(*Kernel.Function))
    if (const SourceLocation Unseen = findUnseenUser(*Form, Unit);
        Unseen.isValid())
      return refuse(Unseen, "only the host pass or another build sees this, "
                            "which may deal with the last elements");
  if (const Stmt *Report =
          findNode(Kernel.Function->getBody(), [&](const Stmt *Node) {
            const auto *Set = dyn_cast<BinaryOperator>(Node);
            const Term Stored = Set && writesMemory(Set)
                                    ? valueOf(Kernel, Set->getRHS())
                                    : Term();
            return Stored && locatesRest(Stored, Lanes);
          }))
    return refuse(Report, "this tells where the last elements are, so its "
                          "reader may deal with them");
  for (const Launch *Start : Unit.launches(*Kernel.Function)) {
    const Term Base = baseOf(bindLaunch(Kernel, *Start)(Made.Address.Value));
    const HostTrace &Host = *Start->Trace;
    if (!Base || llvm::is_contained(Host.SharedBuffers, Base) ||
        llvm::any_of(Host.LoopEntries, roundsSize) ||
        llvm::any_of(Host.Transfers, [&](const HostTransfer &Copy) {
          return baseOf(Copy.Address) == Base && Copy.Kind == Made.Kind;
        }))
      return refuse(Start->Location, "the code around this launch may deal "
                                     "with the last elements itself");
    for (const Launch *Other : Unit.launchesBeside(*Start))
      if ((Other->Kernel != Start->Kernel ||
           StartOf(*Other) != StartOf(*Start)) &&
          mayDoLikewise(*Other, Base, Made, Unit))
        return refuse(Other->Location,
                      "this launch may deal with the last elements");
  }
  return llvm::Error::success();
}

} // namespace cudatidy
