#include "fixits/vectorize/CallText.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

/// A loop that only reads, or that one thread runs alone, gains from more loads
/// in flight. In any other, a thread has too few iterations to earn back the
/// division by the step with which nvcc unrolls it.
static constexpr unsigned UsualUnroll = 4;

static std::string listed(const Strings &Arguments) {
  return "(" + llvm::join(Arguments, ", ") + ")";
}

/// Template arguments, without those at the end that are the \p Defaults.
static std::string angled(Strings Arguments, ArrayRef<std::string> Defaults) {
  while (!Arguments.empty() &&
         Arguments.back() == Defaults[Arguments.size() - 1])
    Arguments.pop_back();
  return Arguments.empty() ? "" : "<" + llvm::join(Arguments, ", ") + ">";
}

std::string CallText::member(StringRef Name, const Strings &Arguments) {
  return "." + Shared.member(Name) + listed(Arguments);
}

std::string CallText::test(Addend Test) {
  const auto *Compare = dyn_cast<BinaryOperator>(Test.Value->IgnoreImplicit());
  return Compare && Compare->isComparisonOp() && !Test.Negated
             ? Source.text(Test.Value)
             : (Test.Negated ? "!" : "") + Source.factor(Test.Value);
}

std::string CallText::openRun() {
  Strings Tests;
  for (Addend Test : Rewrite.WholeIf)
    Tests.push_back(test(Test));
  return qualified("run") +
         angled({std::to_string(lanesOf(Rewrite)),
                 Rewrite.NeedsDistinctArrays ? "false" : "true",
                 std::to_string(Rewrite.Options.Bytes)},
                {"", "true", "16"}) +
         "(" + (Tests.empty() ? "true" : llvm::join(Tests, " && ")) + ", ";
}

std::string CallText::end() {
  if (!Shape.End)
    return Rewrite.LengthParameter;
  const Cutoff &Bound = *Shape.End;
  const std::string Limit = Bound.Inclusive
                                ? Source.addend(Bound.Limit) + " + 1LL"
                                : Source.text(Bound.Limit);
  return Bound.Scale
             ? qualified("area") + listed({Limit, Source.text(Bound.Scale)})
             : Limit;
}

std::string CallText::indices() {
  const std::string Index = Shape.Index->getName().str();
  if (!Shape.Loop) {
    std::string Text =
        Work.Threads.Scope == TeamScope::Block ? qualified("block")
        : Work.Threads.FoldedAxes > 1
            ? qualified("folded") +
                  angled({std::to_string(Work.Threads.FoldedAxes)}, {"2"})
            : qualified("grid") +
                  angled({std::to_string(Work.Threads.Axis)}, {"0"});
    Text += listed({Index, end()});
    if (Shape.End && Rewrite.CountsThreads)
      Text += member("within", {Rewrite.LengthParameter});
    return Shape.End || Shape.Origin.empty() ? Text
                                             : Text + member("counted", {});
  }
  // A counter that is declared elsewhere must still be named somewhere.
  const std::string Type = Shape.First && Shape.First != Shape.Index->getInit()
                               ? "<decltype(" + Index + ")>"
                               : "<" + spellType(*Shape.Index, Source) + ">";
  Strings Arguments{Shape.CountsTiles ? Source.text(Shape.TileRank)
                    : Shape.First     ? Source.text(Shape.First)
                                      : Index,
                    end()};
  if (Work.Kind == SweepKind::Serial)
    return qualified("span") + Type + listed(Arguments);
  Arguments.push_back(Source.text(Shape.Step));
  if (!Shape.Origin.empty())
    Arguments.push_back(spellSum(Shape.Rank, Source));
  return qualified("loop") + Type + listed(Arguments);
}

std::string CallText::conditions() {
  const ASTContext &Context = Shape.Index->getASTContext();
  std::string Text;
  if (const std::optional<Cutoff> &Early = Shape.Early)
    Text += member(Shape.StopsEarly ? "until" : "packed_below",
                   {spellOffset(Early->Offset, Early->SumType,
                                Early->SumType.getAsString(), Context, Source),
                    Source.text(Early->Limit)});
  Strings Tests;
  if (Rewrite.TestsBlockWidth)
    Tests.push_back("blockDim.x == " + (Work.Threads.Scope == TeamScope::Block
                                            ? Source.addend(Shape.Step)
                                            : Work.Threads.AssumedWidth.str()));
  if (Rewrite.TestsWholeTeams)
    Tests.push_back(
        (Work.Threads.Rank.mentions(
             Work.Threads.Rank.pool().builtin(SymbolKind::ThreadIdx, 1))
             ? "blockDim.x * blockDim.y * blockDim.z % "
             : "blockDim.x % ") +
        Work.Threads.Size.str() + " == 0");
  for (const Multiple &Needed : Rewrite.Multiples) {
    Strings Factors;
    for (const Expr *Factor : Needed.Factors)
      Factors.push_back(Source.factor(Factor));
    const std::string Product =
        (Factors.size() > 1 ? "1u * " : "") + llvm::join(Factors, " * ");
    if (Needed.OfBytes)
      Tests.push_back(Product + " % " + std::to_string(Work.vectorBytes()) +
                      " == 0");
    else
      Text += member("multiple", {Product});
  }
  for (const StreamPlan &Array : Rewrite.Streams)
    if (Array.Packed && Array.Address.Increment)
      if (const std::string Test =
              Source.factor(Array.Address.Increment) + " == 1";
          !llvm::is_contained(Tests, Test))
        Tests.push_back(Test);
  if (Rewrite.SharedDivisor)
    Text += member("by", {Source.text(Rewrite.SharedDivisor)});
  if (!Tests.empty())
    Text += member("packed_if", {llvm::join(Tests, " && ")});
  return Rewrite.NeedsDistinctArrays ? Text + member("distinct", {}) : Text;
}

/// The number in the loop's own `#pragma unroll`, or 0.
static unsigned writtenUnrollCount(const SweepSyntax &Shape) {
  const auto *Hinted = dyn_cast<AttributedStmt>(Shape.Replaced.front());
  const auto *Hint = Hinted && Shape.Loop
                         ? getSpecificAttr<LoopHintAttr>(Hinted->getAttrs())
                         : nullptr;
  if (Hint && Hint->getState() == LoopHintAttr::Disable)
    return 1;
  const auto *Number = Hint && Hint->getValue()
                           ? dyn_cast<IntegerLiteral>(Hint->getValue())
                           : nullptr;
  return Number ? Number->getValue().getLimitedValue(LongestUnrolled) : 0;
}

unsigned CallText::unrollCount() const {
  if (Rewrite.hasNoRemainder())
    return LongestUnrolled;
  if (const unsigned Written = writtenUnrollCount(Shape))
    return Written;
  if (Rewrite.Options.UnrollFactor > 1)
    return Rewrite.Options.UnrollFactor;
  return Work.Kind == SweepKind::Serial || !Work.stores() ? UsualUnroll : 1;
}

std::string CallText::opening() {
  if (Rewrite.isRun())
    return openRun();
  return qualified(Shape.Unrolled ? "each_if_packed" : "each") +
         angled({std::to_string(unrollCount()),
                 std::to_string(Rewrite.Options.Bytes)},
                {"1", "16"}) +
         "(" + indices() + conditions() + ", ";
}

/// The sum of \p Parts in 64 bits. Without the index, parts that have 64 bits
/// themselves might overflow a signed sum.
std::string CallText::distance(ArrayRef<Addend> Parts) {
  const ASTContext &Context = Work.holder()->getASTContext();
  const bool MayOverflow =
      (Parts.size() > 1 || Parts.front().Negated) &&
      llvm::any_of(Parts, [&](Addend Part) {
        const QualType Type = Part.Value->getType();
        return Type->isSignedIntegerOrEnumerationType() &&
               Context.getIntWidth(Type) > Context.getIntWidth(Context.IntTy);
      });
  const std::string Sum = spellAddends(Parts, Source);
  return MayOverflow ? "(long long)(0ull" + Sum + ")" : "0LL" + Sum;
}

std::string CallText::address(const StreamPlan &Array) {
  if (Array.FirstElement)
    return "&" + Source.text(Array.FirstElement);
  const IndexSum &Sum = Array.Address;
  if (Sum.Exact.empty())
    return Array.Root->getName().str();
  if (!Sum.Wraps && !startsAtZero(Rewrite) && Sum.Exact.size() > 1)
    return Source.text(Sum.Exact.front().Value) + ", " +
           distance(ArrayRef(Sum.Exact).drop_front());
  std::string Pointer = Sum.Exact.size() == 1
                            ? Source.text(Sum.Exact.front().Value)
                            : spellSum(Sum.Exact, Source);
  if (Sum.Spaced) {
    const QualType Product = Sum.Spaced->getType().getUnqualifiedType();
    const bool IsImplied =
        ASTContext::hasSameUnqualifiedType(Product, Sum.Increment->getType()) ||
        (ASTContext::hasSameUnqualifiedType(Product, Shape.Index->getType()) &&
         Sum.Increment->getType()->isSpecificBuiltinType(BuiltinType::Int));
    return Pointer + ", " + qualified("step") +
           (IsImplied ? "" : "<" + Product.getAsString() + ">") +
           listed({Source.text(Sum.Increment)});
  }
  if (!Sum.Wraps)
    return Pointer;
  const QualType Type = Sum.Wraps->getType().getUnqualifiedType();
  return Pointer + ", " +
         spellOffset(Sum.Wrapped, Type, Type.getAsString(),
                     Array.Root->getASTContext(), Source);
}

std::string CallText::lengthOf(const Exclusion &Read) {
  switch (Read.Extent) {
  case Exclusion::One:
    return "1";
  case Exclusion::Divisor:
    return Source.text(Read.By);
  case Exclusion::Rows:
    // The original divides only if there are elements.
    return grouped(end()) + " / (" + Source.factor(Read.By) + " ? " +
           Source.factor(Read.By) + " : 1) + 1";
  case Exclusion::All:
    return end();
  }
  llvm_unreachable("every extent is spelled");
}

std::string CallText::exclusion(const Exclusion &Read) {
  Strings Arguments{Source.text(Read.Where.front().Value), lengthOf(Read)};
  const ArrayRef<Addend> Offset = ArrayRef(Read.Where).drop_front();
  if (!Offset.empty())
    Arguments.push_back(Offset.size() == 1 && !Offset.front().Negated
                            ? Source.text(Offset.front().Value)
                            : distance(Offset));
  if (Arguments.size() == 3 && Arguments.back() == "0")
    Arguments.pop_back();
  return member("apart", Arguments);
}

std::string CallText::argument(const StreamPlan &Array, StringRef Locator) {
  Strings Hints;
  const std::string Plain = qualified("Plain");
  for (auto [Acts, Hint] : {std::pair(Array.Loads, Array.LoadHint),
                            std::pair(Array.Stores, Array.StoreHint)})
    if (Acts)
      Hints.push_back(Hint.empty() ? Plain : qualified(nameOfHint(Hint)));
  std::string Text = qualified(!Array.Stores ? "in"
                               : Array.Loads ? "inout"
                                             : "out") +
                     angled(Hints, {Plain, Plain}) +
                     listed({Array.Wraps ? Locator.str() : address(Array)});
  for (const Exclusion &Read : Array.Exclusions)
    if (const std::string Test = exclusion(Read);
        !StringRef(Text).contains(Test))
      Text += Test;
  if (Array.Accessed == Presence::Optional)
    return qualified("when") + listed({test(Array.Given), Text});
  return Array.Accessed == Presence::Some ? qualified("some") + listed({Text})
                                          : Text;
}

std::string CallText::parameter(const StreamPlan &Array, StringRef Name) {
  if (Array.Accessed == Presence::Some)
    return qualified("Slot") + "<" + Array.Type.Spelling + "> " + Name.str();
  return (Array.Mutable ? "" : "const ") + Array.Type.Spelling +
         (Rewrite.isRun() || Array.Accessed == Presence::Optional ? " *"
                                                                  : " &") +
         Name.str();
}

} // namespace cudatidy
