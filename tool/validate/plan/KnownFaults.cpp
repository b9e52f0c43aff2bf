#include "tool/validate/plan/KnownFaults.h"

#include "analysis/judge/Judge.h"

using namespace llvm;

namespace cudatidy::validate {

/// A multiple of what any block is likely to cover.
constexpr int64_t RoundStep = 3 << 13;

/// By the names of the host's variables, and also of the kernel's parameters.
static Assignment valuesOf(const Witness &Failing, const KernelModel &Kernel) {
  Assignment Values;
  for (auto [Symbol, Value] : Failing.Choices)
    if (Symbol.symbol() && Symbol.symbol()->Kind == SymbolKind::Input)
      Values[Symbol.symbol()->Name] = Value;
  for (auto [Formal, Value] : zip(Kernel.Parameters, Failing.Arguments))
    if (Value && !isPointer(Formal.Symbol))
      Values.try_emplace(parameterName(Formal), *Value);
  return Values;
}

KnownFaults::KnownFaults(Analysis &Unit, const KernelModel &Kernel) {
  Judge Verdicts(Unit);
  for (const Misalignment &Fault : Verdicts.alignment(*Kernel.Function).Refuted)
    Witnesses.push_back(valuesOf(Fault.Failing, Kernel));
  for (const Overflow &Fault : Verdicts.overflows(*Kernel.Function))
    // The runner computes a launch without overflow, as the host does not.
    if (Fault.Kind == OverflowKind::Index || Fault.Kind == OverflowKind::Step)
      Witnesses.push_back(valuesOf(Fault.Failing, Kernel));
  for (const RemainderFault &Fault : Verdicts.remainders(*Kernel.Function)) {
    Witnesses.push_back(valuesOf(Fault.Failing, Kernel));
    for (auto [Index, Formal] : enumerate(Kernel.Parameters))
      if (isPointer(Formal.Symbol) &&
          Fault.Where.Made->Address.Value.mentions(Formal.Symbol))
        Ragged.insert(Index);
    if (!Fault.Failing.Choices.empty())
      if (const Symbol *Size = Fault.Failing.Choices.front().first.symbol())
        RaggedSizes.insert(Size->Name);
  }
}

Extents evenExtents(const KnownFaults &Faults, const LaunchModel &Model,
                    const BufferExtents &Memory, const Assignment &Values,
                    Extents Reached) {
  for (const std::string &Size : Faults.RaggedSizes) {
    if (!Values.contains(Size))
      continue;
    std::vector<Extents> Round;
    Assignment Trial = Values;
    for (int64_t Steps : {1, 2, 3}) {
      Trial[Size] = Steps * RoundStep;
      if (std::optional<ConcreteLaunch> Start = Model.bind(Trial))
        if (auto Spans = expectedToOptional(Memory.measure(*Start)))
          Round.push_back(*Spans);
    }
    for (auto [Number, Each] : enumerate(Memory.arrays())) {
      if (Round.size() < 3 || !Faults.Ragged.contains(Each.Index))
        continue;
      int64_t Growth = Round[1][Number].End - Round[0][Number].End;
      if (Growth > 0 && Growth % RoundStep == 0 &&
          Round[2][Number].End - Round[1][Number].End == Growth)
        Reached[Number].End = std::max<int64_t>(
            0, Round[0][Number].End +
                   (Values.at(Size) - RoundStep) * (Growth / RoundStep));
    }
  }
  return Reached;
}

} // namespace cudatidy::validate
