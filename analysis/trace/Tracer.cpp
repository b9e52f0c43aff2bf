#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

// The syntax nodes that one trace may visit.
constexpr uint64_t MaxKernelSteps = 100'000;
constexpr uint64_t MaxHostSteps = 2'000'000;

Tracer::Tracer(TraceContext &Unit, TraceMode Mode, const FunctionDecl &Root,
               CallStack Focus)
    : Limits(Mode.OnDevice ? MaxKernelSteps : MaxHostSteps),
      Run(Unit, Mode, Here, Limits, Recorded), Focus(std::move(Focus)) {
  Frames.emplace_back().Function = &Root;
}

std::vector<Parameter> Tracer::bindParameters(const FunctionDecl &Function,
                                              SymbolKind IntegerKind) {
  std::vector<Parameter> Bound;
  for (const ParmVarDecl *Formal : Function.parameters()) {
    const QualType Type = Formal->getType().getNonReferenceType();
    const Scalar Home = Contents.newObject(Type, Formal);
    frame().Variables[Formal] = Home;
    Unknown.addCallerObject(Home.Value);
    const bool IsGiven = !Run.Mode.OnDevice && IntegerKind == SymbolKind::Input;
    Pool.edit(Home.Value).IsFromOutside = IsGiven;
    if (!IsGiven)
      Contents.overwrite(Home.Value, 0);
    // A class may keep an invariant between its members that is not seen here.
    // It cannot count on those that are public.
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    const bool HasInvariant = !Run.Mode.OnDevice && Class &&
                              Class->hasDefinition() && !Class->isAggregate();
    for (const Leaf &Part : Layout.leaves(Type)) {
      const bool IsHeld = HasInvariant && !isAddress(Part.Type) &&
                          (Part.IsHidden || !Run.Models.begin());
      const Scalar Value =
          Symbols.fresh(Part.Type, IsHeld ? SymbolKind::Data : IntegerKind,
                        Formal->getNameAsString() + Part.Path);
      Pool.edit(Value.Value).IsFromOutside =
          IsGiven && !IsHeld && !Function.isMain();
      if (isTracked(Type))
        Run.claim(Value.Value, *Formal, Formal->getLocation());
      Symbol &Description = Pool.edit(Value.Value);
      Description.Declaration = Formal;
      Description.Location = Formal->getLocation();
      Symbols.raiseAlignment(Value, Symbols.promisedAlignment(*Formal));
      Contents.setContent(Home.Value + Part.Offset, Part.Type, Value);
      Bound.push_back({Formal, Part.Offset, Part.Type, Value.Value});
    }
  }
  return Bound;
}

KernelModel Tracer::traceKernel() {
  const FunctionDecl &Kernel = *frame().Function;
  KernelModel Facts;
  Facts.Function = &Kernel;
  Facts.Arch = &Unit.Arch;
  Facts.Parameters = bindParameters(Kernel, SymbolKind::Input);
  if (Kernel.isInvalidDecl())
    Run.giveUp("it has errors");
  else
    execute(Kernel.getBody());

  assert(Frames.size() == 1 && Here.Calls.empty() && Here.Loops.empty());

  Facts.Accesses = std::move(Recorded.Accesses);
  llvm::erase_if(Facts.Accesses, [](const Access &Made) {
    return llvm::any_of(Made.Guard, [](Term Holds) { return Holds.is(0); });
  });
  Facts.Loops = std::move(Recorded.Loops);
  // The trace stopped inside these.
  for (Loop &Open : Facts.Loops)
    if (!Open.Continues)
      Open.Continues = nonZero(Unit.Pool.opaque(Open.Counter));
  Facts.Effects = std::move(Recorded.Effects);
  if (Run.Mode.InDetail)
    Facts.Flow.emplace(std::move(Recorded.Steps));
  Facts.Tests = std::move(Recorded.Tests);
  Facts.Asserted = std::move(Recorded.Asserted);
  Facts.Claims = std::move(Recorded.Claims);
  Facts.Widths = std::move(Recorded.Widths);
  for (const auto &[Node, Value] : Recorded.Values)
    Facts.Values[Node] = Value;
  Facts.Escapes = std::move(Recorded.Escapes);
  Facts.Incomplete = Limits.incomplete();
  Facts.Steps = MaxKernelSteps - Limits.StepsLeft;
  return Facts;
}

KernelModel traceKernel(TraceContext &Unit, const FunctionDecl &Kernel,
                        const std::optional<CallStack> &Focus) {
  return Tracer(Unit, {.OnDevice = true, .InDetail = Focus.has_value()}, Kernel,
                Focus.value_or(CallStack()))
      .traceKernel();
}

HostResult traceHost(TraceContext &Unit, const FunctionDecl &Root,
                     const HostOptions &Options) {
  return Tracer(Unit,
                {.FreeParameters = Options.FreeParameters,
                 .FormVariables =
                     Options.FormVariables ? &*Options.FormVariables : nullptr,
                 .IsOfProgram = Options.Of == View::Program},
                Root)
      .traceHost(Options.Caller);
}

std::optional<Summarised> summariseHost(TraceContext &Unit,
                                        const FunctionDecl &Function) {
  return Tracer(Unit, {.FreeParameters = false, .IsOfProgram = true}, Function)
      .summarise();
}

} // namespace cudatidy
