#include "analysis/unit/LaunchCodec.h"

#include "analysis/domain/Logic.h"

using namespace clang;

namespace cudatidy {

static summary::Weight weightOf(const Launch &Start) {
  using enum summary::Weight;
  summary::Weight Greatest = None;
  auto Weigh = [&](const Scalar &Passed, bool IsMade) {
    const Term Value = Passed.Value, Base = Value ? baseOf(Value) : Term();
    if (!Value || Value.is(0))
      return;
    const Storage Where = Base ? Base.symbol()->Memory.Where : Storage::Local;
    const bool Widens = llvm::any_of(
        Passed.Casts, [](const Widening *Cast) { return !Cast->GivesType; });
    if (Widens || Where == Storage::Allocated ||
        (Where != Storage::Local && Value != Base))
      Greatest = Pointers;
    else if (IsMade || llvm::any_of(Start.Guard, [&](Term Condition) {
               return Condition.kind() == TermKind::IsZero &&
                      Condition.operands()[0].kind() == TermKind::Mod &&
                      Value.symbol() && Condition.mentions(Value);
             }))
      Greatest = std::max(Greatest, Base && !IsMade ? Pointers : Sizes);
  };
  for (const auto &Argument : Start.Arguments)
    for (const auto &[Offset, Passed] : Argument)
      Weigh(Passed, !baseOf(Passed.Value));
  for (const HeldValue &Held : Start.Memory)
    Weigh(Held.Content, Held.WasStored);
  return Greatest;
}

summary::Launch writeLaunch(TermWriter &Out, const Launch &Start,
                            ArrayRef<Term> SharedBuffers) {
  assert(Start.Trace && "every launch belongs to a trace");
  summary::Launch Made{Out.place(Start.Location)};
  for (const auto &Argument : Start.Arguments) {
    auto &Parts = Made.Arguments.emplace_back();
    for (const auto &[Offset, Part] : Argument)
      Parts.push_back(Out.scalar(Offset, Part));
  }
  for (const Loop &Around : Start.Loops)
    Made.Loops.push_back(
        {Out.term(Around.Counter), Out.term(Around.Continues)});
  for (const HostTransfer &Copy : Start.Trace->Transfers)
    Made.Transfers.push_back({Copy.Kind == AccessKind::Store,
                              Out.term(Copy.Address), Out.term(Copy.Bytes),
                              Out.terms(Copy.Guard)});
  for (const HeldValue &Held : Start.Memory)
    Made.Memory.push_back(Out.held(Held));
  for (const SourceLocation Caller : Start.Trace->Callers)
    Made.Callers.push_back(Out.place(Caller));
  llvm::copy(Out.terms(Start.Grid), Made.Grid.begin());
  llvm::copy(Out.terms(Start.Block), Made.Block.begin());
  Made.SharedBytes = Out.term(Start.SharedBytes);
  Made.Guard = Out.terms(Start.Guard);
  Made.RoundedDown = Start.Trace->RoundedDown;
  Made.SharedBuffers = Out.terms(SharedBuffers);
  Made.LoopEntries = Out.terms(Start.Trace->LoopEntries);
  Made.EntryName = Start.Trace->Entry.Name;
  Made.Entry = Out.place(Start.Trace->Entry.Location);
  Made.Tells = weightOf(Start);
  Made.IsUntyped = !Start.KernelSymbol.empty();
  return Made;
}

static Launch readLaunch(TermReader &In, const summary::Launch &From) {
  Launch Start;
  Start.Location = In.location(From.Location);
  llvm::copy(In.terms(From.Grid), Start.Grid.begin());
  llvm::copy(In.terms(From.Block), Start.Block.begin());
  Start.SharedBytes = In.term(From.SharedBytes);
  Start.Guard = In.terms(From.Guard);
  for (const auto &Parts : From.Arguments) {
    auto &Argument = Start.Arguments.emplace_back();
    for (const summary::Scalar &Part : Parts)
      Argument.emplace_back(Part.Offset, In.scalar(Part));
  }
  for (const summary::Loop &Around : From.Loops) {
    Start.Loops.push_back({.Counter = In.term(Around.Counter),
                           .Continues = In.term(Around.Continues)});
    In.require(Start.Loops.back().Counter.symbol() != nullptr);
  }
  for (const summary::HeldValue &Held : From.Memory)
    Start.Memory.push_back(In.held(Held));
  for (const auto [Written, Text] : llvm::zip(
           Start.Written, std::array{From.WrittenGrid, From.WrittenBlock}))
    Written = {In.location(Text.Begin), In.location(Text.End), Text.IsDim3};

  HostTrace Trace;
  for (const summary::Transfer &Copy : From.Transfers)
    Trace.Transfers.push_back(
        {Copy.Stores ? AccessKind::Store : AccessKind::Load,
         In.term(Copy.Address), In.term(Copy.Bytes), In.terms(Copy.Guard)});
  Trace.RoundedDown = From.RoundedDown;
  Trace.SharedBuffers = In.terms(From.SharedBuffers);
  Trace.LoopEntries = In.terms(From.LoopEntries);
  Trace.Entry = {From.EntryName, In.location(From.Entry)};
  for (const summary::Place &Caller : From.Callers)
    Trace.Callers.push_back(In.location(Caller));
  Start.Trace = std::make_shared<const HostTrace>(std::move(Trace));
  return Start;
}

std::optional<std::vector<Launch>> readLaunches(TraceContext &Unit,
                                                const LaunchSummary &Summary,
                                                const FunctionDecl &Callee) {
  TermReader In(Unit, Summary.Terms);
  std::vector<Launch> Starts;
  Starts.reserve(Summary.Launches.size());
  for (const summary::Launch &From : Summary.Launches) {
    Launch &Start = Starts.emplace_back(readLaunch(In, From));
    Start.Kernel = Callee.getCanonicalDecl();
    if (!isKernel(Callee))
      In.require(Start.Arguments.size() == Callee.getNumParams() + 1 &&
                 llvm::none_of(Start.Arguments, [](const auto &Parts) {
                   return Parts.empty();
                 }));
    else if (From.IsUntyped)
      bindToKernel(Start, Callee, Unit);
  }
  return In.isDamaged() ? std::nullopt : std::optional(std::move(Starts));
}

void bindToKernel(Launch &Start, const FunctionDecl &Kernel,
                  TraceContext &Unit) {
  Start.Kernel = Kernel.getCanonicalDecl();
  Start.KernelSymbol.clear();
  for (const auto [Formal, Argument] :
       llvm::zip(Kernel.parameters(), Start.Arguments)) {
    const QualType Pointee = Formal->getType()->getPointeeType();
    if (Argument.empty() || !Unit.Layout.isOverAligned(Pointee))
      continue;
    Scalar &Pointer = Argument.front().second;
    if (const Term Base = baseOf(Pointer.Value);
        Base && Base != Pointer.Value && Pointer.Casts.empty())
      Pointer.Casts.push_back(&Unit.Widenings.emplace_back(
          Widening{Start.Location, Base.symbol()->Memory.ElementBytes,
                   Unit.Layout.alignOf(Pointee),
                   /*GivesType=*/false,
                   Pointee.getUnqualifiedType().getAsString(
                       Unit.AST.getPrintingPolicy())}));
  }
}

} // namespace cudatidy
