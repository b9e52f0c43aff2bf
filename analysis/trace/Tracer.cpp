#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

// The syntax nodes that one trace may visit, and how deeply they may nest,
// across calls.
constexpr uint64_t MaxKernelSteps = 100'000;
constexpr uint64_t MaxHostSteps = 400'000;
constexpr unsigned MaxDepth = 600;

Tracer::Tracer(TraceContext &Unit, bool OnDevice, uint64_t Steps)
    : Unit(Unit), Pool(Unit.Pool), Layout(Unit.Layout), OnDevice(OnDevice),
      StepsLeft(Steps) {
  Frames.emplace_back();
}

bool Tracer::step() {
  if (Depth > MaxDepth) {
    giveUp("it nests too deeply");
    StepsLeft = 0;
  }
  if (StepsLeft == 0) {
    giveUp("it is too large");
    Now.Reachable = false;
  }
  if (!Now.Reachable)
    return false;
  --StepsLeft;
  return true;
}

void Tracer::giveUp(StringRef Reason) {
  if (Incomplete.empty())
    Incomplete = Reason;
}

std::string Tracer::textOf(const Expr &Node) const {
  constexpr size_t MaxLength = 48;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  PrintingPolicy Policy = Unit.AST.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  Node.IgnoreParenCasts()->printPretty(Out, nullptr, Policy);
  if (Node.containsErrors()) {
    const SourceManager &Sources = Unit.AST.getSourceManager();
    Text = Lexer::getSourceText(CharSourceRange::getTokenRange(
                                    Sources.getSpellingLoc(Node.getBeginLoc()),
                                    Sources.getSpellingLoc(Node.getEndLoc())),
                                Sources, Unit.AST.getLangOpts());
  }
  return Text.size() > MaxLength || StringRef(Text).contains('\n') ? "" : Text;
}

std::vector<Parameter> Tracer::bindParameters(const FunctionDecl &Function,
                                              SymbolKind IntegerKind) {
  std::vector<Parameter> Bound;
  for (const ParmVarDecl *Formal : Function.parameters()) {
    const QualType Type = Formal->getType().getNonReferenceType();
    const Scalar Home = newObject(Type, Formal);
    frame().Variables[Formal] = Home;
    CallerObjects.insert(Home.Value);
    overwrite(Home.Value, 0);
    // A class may keep an invariant between its members that is not seen here.
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    const bool HasInvariant =
        !OnDevice && Class && Class->hasDefinition() && !Class->isAggregate();
    for (const Leaf &Part : Layout.leaves(Type)) {
      const Scalar Value =
          fresh(Part.Type, HasInvariant ? SymbolKind::Data : IntegerKind,
                Formal->getNameAsString() + Part.Path);
      Symbol &Description = Pool.edit(Value.Value);
      Description.Declaration = Formal;
      Description.Location = Formal->getLocation();
      raiseAlignment(Value, promisedAlignment(*Formal));
      setContent(Home.Value + Part.Offset, Part.Type, Value);
      Bound.push_back({Formal, Part.Offset, Part.Type, Value.Value});
    }
  }
  return Bound;
}

KernelModel Tracer::traceKernel(TraceContext &Unit, const FunctionDecl &Kernel,
                                const CallStack &Focus) {
  Tracer Trace(Unit, /*OnDevice=*/true, MaxKernelSteps);
  Trace.Focus = Focus;
  KernelModel Facts;
  Facts.Function = &Kernel;
  Facts.Arch = &Unit.Arch;
  Trace.frame().Function = &Kernel;
  Facts.Parameters = Trace.bindParameters(Kernel, SymbolKind::Input);
  if (Kernel.isInvalidDecl())
    Trace.giveUp("it has errors");
  else
    Trace.execute(Kernel.getBody());

  Log &Recorded = Trace.Recorded;
  Facts.Accesses = std::move(Recorded.Accesses);
  llvm::erase_if(Facts.Accesses, [](const Access &Made) {
    return llvm::any_of(Made.Guard, [](Term Holds) { return Holds.is(0); });
  });
  Facts.Loops = std::move(Recorded.Loops);
  // The trace stopped inside these.
  for (Loop &Open : Facts.Loops)
    if (!Open.Continues)
      Open.Continues = nonZero(Unit.Pool.opaque(Open.Counter));
  Facts.Tests = std::move(Recorded.Tests);
  Facts.Asserted = std::move(Recorded.Asserted);
  for (const auto &[Node, Value] : Recorded.Values)
    Facts.Values[Node] = Value;
  Facts.Escapes = std::move(Recorded.Escapes);
  Facts.Incomplete = std::move(Trace.Incomplete);
  Facts.Steps = MaxKernelSteps - Trace.StepsLeft;
  return Facts;
}

HostResult Tracer::traceHost(TraceContext &Unit, const FunctionDecl &Root,
                             HostOptions Options) {
  Tracer Trace(Unit, /*OnDevice=*/false, MaxHostSteps * (getenv("VHOST") ? 20 : 1));
  Trace.Options = std::move(Options);
  Trace.frame().Function = &Root;
  Trace.Entered.insert(Root.getCanonicalDecl());
  Trace.bindParameters(Root, Trace.Options.FreeParameters ? SymbolKind::Input
                                                          : SymbolKind::Data);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Root);
      Method && Method->isImplicitObjectMemberFunction())
    Trace.frame().This =
        Trace.fresh(Method->getThisType(), SymbolKind::Data, "this");
  Trace.frame().Result = Trace.newObject(Root.getReturnType());
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Root))
    Trace.runMemberInitialisers(*Constructor);
  Trace.execute(Root.getBody());

  const auto Shared = std::make_shared<HostTrace>();
  Shared->Root = &Root;
  Shared->Transfers = std::move(Trace.Recorded.Transfers);
  Shared->RoundedDown = std::move(Trace.RoundedDown);
  for (const Loop &Repeated : Trace.Recorded.Loops)
    if (Repeated.Continues &&
        mentionsKind(Repeated.Continues, SymbolKind::Input))
      Shared->LoopEntries.push_back(Substitution(
          Repeated.Counter, Unit.Pool.constant(0))(Repeated.Continues));
  for (const auto &[Node, Value] : Trace.Recorded.Values)
    Shared->Values[Node] = Value;
  HostResult Result{std::move(Trace.Recorded.Launches),
                    std::move(Trace.Entered)};
  if (getenv("VHOST") && MaxHostSteps * 20 - Trace.StepsLeft > 50000) llvm::errs() << "VH " << MaxHostSteps * 20 - Trace.StepsLeft << "\n";
  if (Trace.StepsLeft == 0)
    Result.CutShort = Trace.Incomplete;
  llvm::erase_if(Result.Launches, [](const Launch &Start) {
    return llvm::any_of(Start.Guard, [](Term Holds) { return Holds.is(0); });
  });
  for (auto [Order, Start] : llvm::enumerate(Result.Launches)) {
    Start.Trace = Shared;
    Start.Order = Order;
  }
  return Result;
}

KernelModel traceKernel(TraceContext &Unit, const FunctionDecl &Kernel,
                        const std::optional<CallStack> &Focus) {
  return Tracer::traceKernel(Unit, Kernel, Focus.value_or(CallStack()));
}

HostResult traceHost(TraceContext &Unit, const FunctionDecl &Root,
                     HostOptions Options) {
  return Tracer::traceHost(Unit, Root, std::move(Options));
}

} // namespace cudatidy
