#include "analysis/trace/library/TensorStore.h"

#include "analysis/domain/Logic.h"

using namespace clang;

namespace cudatidy {

constexpr int64_t SlotBytes = 8;
/// The slots, and then the sizes and the strides from each end.
constexpr int64_t FirstSlot = -1024;
constexpr int64_t AxesBytes = 128;

static Term axisAddress(Term Tensor, bool IsStride, Axis Along) {
  return Tensor + FirstSlot + AxesBytes * (1 + 2 * IsStride + Along.FromEnd) +
         SlotBytes * Along.Index;
}

static QualType typeOf(TensorStore::Slot Which, const ASTContext &AST) {
  using enum TensorStore::Slot;
  if (Which == Data || Which == ShapeOf)
    return AST.VoidPtrTy;
  return Which == IsContiguous ? AST.BoolTy : AST.UnsignedLongTy;
}

void TensorStore::meet(Term Tensor, StringRef Name) {
  if (std::string &Known = Names[Tensor]; Known.empty())
    Known = Name;
}

Term TensorStore::create() {
  const Term Tensor = Run.Contents.newOnHeap({}).Value;
  // What is not set is unknown, and not just never read.
  Run.Contents.overwrite(Tensor, 0);
  meet(Tensor, "");
  return Tensor;
}

Term TensorStore::shapeOwner(Term Tensor) const {
  const Term Other = peek(Tensor, Slot::ShapeOf);
  return Other && baseOf(Other) ? Other : Tensor;
}

Term TensorStore::addressOf(Term Tensor, Slot Which) const {
  const bool IsOfShape =
      Which == Slot::Rank || Which == Slot::Count || Which == Slot::OtherSizes;
  return (IsOfShape ? shapeOwner(Tensor) : Tensor) + FirstSlot +
         SlotBytes * static_cast<int64_t>(Which);
}

Scalar TensorStore::get(Term Tensor, Slot Which, const Expr *Site) {
  return Run.Contents.contentOf(addressOf(Tensor, Which),
                                typeOf(Which, Run.Unit.AST), Site);
}

Term TensorStore::peek(Term Tensor, Slot Which) const {
  return Run.Contents.peek(addressOf(Tensor, Which)).Value;
}

void TensorStore::set(Term Tensor, Slot Which, const Scalar &Value) {
  Run.Contents.setContent(
      addressOf(Tensor, Which), typeOf(Which, Run.Unit.AST),
      Which == Slot::ShapeOf ? Scalar{shapeOwner(Value.Value)} : Value);
}

Term TensorStore::sizeAddress(Term Tensor, Axis Along) const {
  return axisAddress(shapeOwner(Tensor), /*IsStride=*/false, Along);
}

Term TensorStore::strideAddress(Term Tensor, Axis Along) {
  return axisAddress(Tensor, /*IsStride=*/true, Along);
}

Term TensorStore::read(Term Address, const Expr *Site) {
  return Run.Contents.contentOf(Address, Run.Unit.AST.UnsignedLongTy, Site)
      .Value;
}

void TensorStore::write(Term Address, Term Value) {
  Run.Contents.setContent(Address, Run.Unit.AST.UnsignedLongTy, {Value});
}

bool TensorStore::isAttribute(Term Address) {
  return Address.constantPart() >= FirstSlot &&
         Address.constantPart() < FirstSlot + 5 * AxesBytes;
}

Term TensorStore::ownerOfSizes(Term Address) const {
  const Term Tensor = Address - FirstSlot - AxesBytes;
  return Names.contains(Tensor) || (Tensor.symbol() && baseOf(Tensor)) ? Tensor
                                                                       : Term();
}

std::optional<int64_t> TensorStore::rankUnder(Term Tensor,
                                              const Conditions &Facts) const {
  const Term Rank = peek(Tensor, Slot::Rank);
  for (int64_t Tried = 0; Rank && Tried <= MaxRank; ++Tried)
    if (const Term Is = equal(Rank, Run.Pool.constant(Tried));
        Is.is(1) || llvm::is_contained(Facts, Is))
      return Tried;
  return std::nullopt;
}

bool TensorStore::isContiguousUnder(Term Tensor,
                                    const Conditions &Facts) const {
  const Term Flag = peek(Tensor, Slot::IsContiguous);
  return Flag &&
         (nonZero(Flag).is(1) || llvm::is_contained(Facts, nonZero(Flag)));
}

Term TensorStore::size(Term Tensor, Axis Along) {
  const Term Value = read(sizeAddress(Tensor, Along));
  const std::string Name = Names.lookup(shapeOwner(Tensor));
  if (Value.symbol() && Value.symbol()->Name.empty() && !Name.empty())
    Run.Pool.edit(Value).Name =
        Name + ".size(" +
        std::to_string(Along.FromEnd ? -1 - Along.Index : Along.Index) + ")";
  return Value;
}

/// Binds the symbol that was read from \p Address, if one was.
void TensorStore::equate(Term Address, llvm::function_ref<Term()> Value,
                         Substitution &Into) {
  const Term Read = Run.Contents.peek(Address).Value;
  if (Read && Read.symbol() && Read.symbol()->ReadAt == Address)
    if (const Term Meant = Value(); !Meant.mentions(Read))
      Into.bind(Read, Meant);
}

void TensorStore::relateAtRank(Term Tensor, int64_t Rank, bool IsContiguous,
                               Substitution &Into) {
  auto ProductFrom = [&](int64_t First) {
    Term Product = Run.Pool.constant(1);
    for (int64_t Index = First; Index < Rank; ++Index)
      Product = Product * size(Tensor, {Index});
    return Product;
  };
  for (int64_t Index = 0; Index < Rank; ++Index) {
    const Axis Mirrored{Rank - 1 - Index, true};
    const Term Stride = strideAddress(Tensor, {Index});
    equate(
        sizeAddress(Tensor, Mirrored), [&] { return size(Tensor, {Index}); },
        Into);
    equate(
        strideAddress(Tensor, Mirrored),
        [&] { return IsContiguous ? ProductFrom(Index + 1) : read(Stride); },
        Into);
    if (IsContiguous)
      equate(Stride, [&] { return ProductFrom(Index + 1); }, Into);
  }
  equate(addressOf(Tensor, Slot::Count), [&] { return ProductFrom(0); }, Into);
}

/// The axes that are asked for from the two ends are taken to be distinct.
void TensorStore::relateAtAnyRank(Term Tensor, bool IsContiguous,
                                  Substitution &Into) {
  std::array<int64_t, 2> Asked{};
  for (const bool FromEnd : {false, true})
    for (int64_t Index = 0; Index < MaxRank; ++Index) {
      if (Run.Contents.peek(sizeAddress(Tensor, {Index, FromEnd})).Value)
        Asked[FromEnd] = std::max(Asked[FromEnd], Index + 1);
      if (IsContiguous &&
          Run.Contents.peek(strideAddress(Tensor, {Index, FromEnd})).Value)
        Asked[FromEnd] = std::max(Asked[FromEnd], Index + !FromEnd);
    }
  auto Product = [&](int64_t First, int64_t End, bool FromEnd) {
    Term All = Run.Pool.constant(1);
    for (int64_t Index = First; Index < End; ++Index)
      All = All * size(Tensor, {Index, FromEnd});
    return All;
  };
  auto ProductFrom = [&](int64_t First) {
    const Term Others = get(Tensor, Slot::OtherSizes).Value;
    if (Others.symbol() && Others.symbol()->Name.empty())
      Run.Pool.edit(Others).Name =
          "the other sizes of " + Names.lookup(shapeOwner(Tensor));
    return Product(First, Asked[0], false) * Others *
           Product(0, Asked[1], true);
  };
  for (int64_t Index = 0; IsContiguous && Index < MaxRank; ++Index) {
    equate(
        strideAddress(Tensor, {Index, true}),
        [&] { return Product(0, Index, true); }, Into);
    equate(
        strideAddress(Tensor, {Index}), [&] { return ProductFrom(Index + 1); },
        Into);
  }
  if (Asked[0] + Asked[1] > 0)
    equate(
        addressOf(Tensor, Slot::Count), [&] { return ProductFrom(0); }, Into);
}

Substitution TensorStore::normalForm(const Conditions &Facts) {
  Substitution Related;
  for (const Term Tensor : llvm::to_vector(Names.keys())) {
    const bool IsContiguous = isContiguousUnder(Tensor, Facts);
    if (const std::optional<int64_t> Rank = rankUnder(Tensor, Facts))
      relateAtRank(Tensor, *Rank, IsContiguous, Related);
    else
      relateAtAnyRank(Tensor, IsContiguous, Related);
  }
  return Related;
}

} // namespace cudatidy
