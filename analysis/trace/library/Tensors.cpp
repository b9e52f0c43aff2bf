#include "analysis/trace/library/Tensors.h"

#include "analysis/domain/Logic.h"
#include "analysis/trace/library/Holders.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {

/// A list holds a pointer to its integers, and then their number.
constexpr int64_t ListEntryBytes = 8;
/// In Google's logging library, and in those that follow it.
constexpr int64_t FatalSeverity = 3;

bool Tensors::hasRole(QualType Type, TensorRole Role) const {
  const RecordDecl *Class =
      Type.isNull() ? nullptr : Type.getNonReferenceType()->getAsRecordDecl();
  return Class && Run.Unit.Whole.roleOf(*Class) == Role;
}

Modelled Tensors::modelList(const Call &Made) {
  const QualType Pointer = Run.Unit.AST.VoidPtrTy;
  const Term This = Made.This.Value;
  if (isa<CXXConstructorDecl>(Made.Callee)) {
    if (Made.Written.empty())
      return std::nullopt;
    const QualType Type = Made.Written[0]->getType();
    Elements Given = elementsOf(Run, Made.Arguments[0], Type);
    if (Made.Written.size() == 2 && Type->isPointerType() &&
        Made.Written[1]->getType()->isIntegerType()) {
      Given = {argumentValue(Run, Made, 0), argumentValue(Run, Made, 1).Value};
    } else if (Type->isIntegerType()) {
      Given = {Run.Contents.newOnHeap({}), Run.Pool.constant(1)};
      Store.write(Given.Begin.Value, argumentValue(Run, Made, 0).Value);
    }
    if (!Given.Count)
      return std::nullopt;
    Run.Contents.setContent(This, Pointer, Given.Begin);
    Store.write(This + ListEntryBytes, Given.Count);
    return Scalar();
  }
  const StringRef Name = nameOf(*Made.Callee);
  const Scalar Begin = Run.Contents.contentOf(This, Pointer);
  const Term Count = Store.read(This + ListEntryBytes);
  if (Name == "size")
    return Scalar{Count};
  if (Name == "begin" || Name == "data" || Name == "end")
    return Name == "end"
               ? Run.Symbols.advance(
                     Begin, Made.Site->getType()->getPointeeType(), Count)
               : Begin;
  Term Index;
  if (Name == "front" || Name == "back")
    Index = Name == "back" ? Count - 1 : Run.Pool.constant(0);
  else if (Name == "at" || Made.Callee->getOverloadedOperator() == OO_Subscript)
    Index = argumentValue(Run, Made, 0).Value;
  else
    return std::nullopt;
  Scalar Entry = Run.Symbols.advance(Begin, Made.Site->getType(), Index);
  if (const Term Tensor = Store.ownerOfSizes(Begin.Value))
    if (const std::optional<Axis> Along = axisOf(Tensor, Index))
      Entry.Value = Store.sizeAddress(Tensor, *Along);
  if (!Made.Site->getType()->isIntegerType())
    return Made.Site->isGLValue() ? Modelled(Entry) : std::nullopt;
  const Term Value = Store.read(Entry.Value, Made.Site);
  return Made.Site->isGLValue() ? Entry : Scalar{Value};
}

/// A copy of a handle is the same tensor.
Modelled Tensors::modelHandle(const Call &Made) {
  if ((!isa<CXXConstructorDecl>(Made.Callee) &&
       Made.Callee->getOverloadedOperator() != OO_Equal) ||
      Made.Written.size() != 1 ||
      !hasRole(Made.Written[0]->getType(), TensorRole::Handle))
    return std::nullopt;
  const QualType Pointer = Run.Unit.AST.VoidPtrTy;
  Run.Contents.setContent(
      Made.This.Value, Pointer,
      Run.Contents.contentOf(Made.Arguments[0].Value, Pointer));
  return Made.This;
}

/// Also one in a `std::optional`, which keeps it at its start.
Term Tensors::integer(const Query &Asked, size_t Index) {
  Index += Asked.FirstArgument;
  if (Index >= Asked.Made.Written.size())
    return {};
  if (isAggregate(Asked.Made.Written[Index]->getType()))
    return Run.Contents.peek(Asked.Made.Arguments[Index].Value).Value;
  return argumentValue(Run, Asked.Made, Index).Value;
}

std::optional<Axis> Tensors::axisOf(Term Tensor, Term Index) {
  if (!Index)
    return std::nullopt;
  if (const Term Rank = Store.peek(Tensor, Slot::Rank);
      Rank && !Index.constant())
    Index = Index - Rank;
  const std::optional<int64_t> Number = Index.constant();
  if (!Number || *Number < -TensorStore::MaxRank ||
      *Number >= TensorStore::MaxRank)
    return std::nullopt;
  if (*Number >= 0)
    return Axis{*Number};
  if (const auto Rank = Store.rankUnder(Tensor, Run.guard());
      Rank && *Rank + *Number >= 0)
    return Axis{*Rank + *Number};
  return Axis{-1 - *Number, true};
}

Scalar Tensors::dataOf(const Query &Asked) {
  Scalar Data = Store.get(Asked.Tensor, Slot::Data, Asked.Made.Site);
  const QualType Element = Asked.Made.Site->getType()->getPointeeType();
  const int64_t Bytes = Run.Layout.sizeOf(Element);
  if (const Term Base = baseOf(Data.Value); Base && Bytes) {
    Region &Memory = Run.Pool.edit(Base).Memory;
    Memory.ElementBytes = Run.Layout.elementBytes(Element);
    Memory.Alignment = std::max(Memory.Alignment, Run.Layout.alignOf(Element));
  }
  if (const Term Shift = Store.peek(Asked.Tensor, Slot::Shift))
    Data.Value =
        Data.Value +
        (Bytes ? Shift * Bytes
               : Shift * Store.get(Asked.Tensor, Slot::ElementBytes).Value);
  return Data;
}

Term Tensors::allocate(const Call &Made) {
  const Term Tensor = Store.create();
  Store.set(Tensor, Slot::Data,
            {Run.Symbols.newRegion(
                {Storage::Allocated, Run.Unit.Arch.AllocationAlignment}, "",
                Made.Site->getBeginLoc())});
  return Tensor;
}

Term Tensors::shareData(Term Tensor) {
  const Term Shared = Store.create();
  Store.set(Shared, Slot::Data, Store.get(Tensor, Slot::Data));
  if (const Term Shift = Store.peek(Tensor, Slot::Shift))
    Store.set(Shared, Slot::Shift, {Shift});
  return Shared;
}

/// From the list that is passed as \p Argument. A size of -1 takes what is left
/// of \p Count.
void Tensors::setShape(Term Tensor, const Call &Made, size_t Argument,
                       Term Count) {
  if (Argument >= Made.Written.size() ||
      !hasRole(Made.Written[Argument]->getType(), TensorRole::List))
    return;
  const Term List = Made.Arguments[Argument].Value;
  const Term Begin = Run.Contents.contentOf(List, Run.Unit.AST.VoidPtrTy).Value;
  if (const Term Other = Store.ownerOfSizes(Begin))
    return Store.set(Tensor, Slot::ShapeOf, {Other});
  const int64_t Rank =
      Store.read(List + ListEntryBytes).constant().value_or(-1);
  if (Rank < 0 || Rank > TensorStore::MaxRank)
    return;
  llvm::SmallVector<Term, 4> Sizes;
  Term Given = Run.Pool.constant(1);
  for (int64_t Index = 0; Index < Rank; ++Index)
    if (!Sizes.emplace_back(Store.read(Begin + Index * ListEntryBytes)).is(-1))
      Given = Given * Sizes.back();
  Store.set(Tensor, Slot::Rank, Run.Symbols.constant(Rank));
  for (const auto [Index, Size] : llvm::enumerate(Sizes))
    Store.write(Store.sizeAddress(Tensor, {static_cast<int64_t>(Index)}),
                Size.is(-1) && Count ? floorDiv(Count, Given) : Size);
}

/// `narrow(axis, start, length)`, `slice(axis, start, end)`, `select(axis,
/// index)` and `[index]`.
Term Tensors::cut(const Query &Asked) {
  const Term From = Asked.Tensor;
  const bool IsSubscript =
      Asked.Made.Callee->getOverloadedOperator() == OO_Subscript;
  const bool Drops = Asked.Role == TensorRole::Select;
  const std::optional<Axis> Along =
      IsSubscript ? Axis() : axisOf(From, integer(Asked, 0));
  const Term Start = integer(Asked, IsSubscript ? 0 : 1);
  const Term Step =
      Asked.Role == TensorRole::Slice ? integer(Asked, 3) : Term();
  if (!Along || !Start || Start.highest() < 0 || (Step && !Step.is(1)))
    return Store.create();
  const Term Part = shareData(From);
  const Term Before = Store.peek(From, Slot::Shift);
  const Term Moved =
      Start * Store.read(TensorStore::strideAddress(From, *Along));
  Store.set(Part, Slot::Shift, {Before ? Before + Moved : Moved});
  if (Along->Index == 0 && !Along->FromEnd)
    Store.set(Part, Slot::IsContiguous, Store.get(From, Slot::IsContiguous));

  const std::optional<int64_t> Rank = Store.rankUnder(From, Run.guard());
  if (Rank)
    Store.set(Part, Slot::Rank, Run.Symbols.constant(*Rank - Drops));
  for (int64_t Index = 0; Index < Rank.value_or(Along->Index + 1); ++Index) {
    if (Drops && Index == Along->Index)
      continue;
    const Axis Old{Index, Along->FromEnd};
    const Axis New{Index - (Drops && Index > Along->Index), Along->FromEnd};
    Term Size = Store.read(Store.sizeAddress(From, Old));
    if (const Term End = Index == Along->Index ? integer(Asked, 2) : Term();
        End && Asked.Role == TensorRole::Narrow)
      Size = End;
    else if (Index == Along->Index)
      Size = (!End ? Size : End.highest() < 0 ? Size + End : End) - Start;
    Store.write(Store.sizeAddress(Part, New), Size);
    Store.write(TensorStore::strideAddress(Part, New),
                Store.read(TensorStore::strideAddress(From, Old)));
  }
  return Part;
}

/// `transpose(a, b)`, and `t()` of a matrix.
Term Tensors::transpose(const Query &Asked) {
  const Term From = Asked.Tensor;
  const Term Turned = shareData(From);
  Store.set(Turned, Slot::Count, Store.get(From, Slot::Count));
  const bool IsMatrix = !integer(Asked, 0);
  const std::optional<Axis> First =
      IsMatrix ? Axis{0} : axisOf(From, integer(Asked, 0));
  const std::optional<Axis> Second =
      IsMatrix ? Axis{1} : axisOf(From, integer(Asked, 1));
  if (!First || !Second || First->FromEnd != Second->FromEnd)
    return Turned;
  const std::optional<int64_t> Rank =
      IsMatrix ? 2 : Store.rankUnder(From, Run.guard());
  if (Rank)
    Store.set(Turned, Slot::Rank, Run.Symbols.constant(*Rank));
  for (int64_t Index = 0;
       Index < Rank.value_or(std::max(First->Index, Second->Index) + 1);
       ++Index) {
    const Axis New{Index, First->FromEnd};
    const Axis Old = Index == First->Index    ? *Second
                     : Index == Second->Index ? *First
                                              : New;
    Store.write(Store.sizeAddress(Turned, New),
                Store.read(Store.sizeAddress(From, Old)));
    Store.write(TensorStore::strideAddress(Turned, New),
                Store.read(TensorStore::strideAddress(From, Old)));
  }
  return Turned;
}

/// The tensor that a call makes from another.
Term Tensors::derive(const Query &Asked) {
  using enum TensorRole;
  const Term From = Asked.Tensor;
  if (Asked.Role == Self ||
      (Asked.Role == Contiguous && Store.isContiguousUnder(From, Run.guard())))
    return From;
  if (Asked.Role == Transpose)
    return transpose(Asked);
  if (Asked.Role == Narrow || Asked.Role == Slice || Asked.Role == Select)
    return cut(Asked);
  // One that may be a copy is no worse aligned than its source, but has none of
  // its offset.
  const bool MayCopy = Asked.Role == Contiguous || Asked.Role == Convert;
  Term Made;
  if (Asked.Role == NewLike)
    Made = allocate(Asked.Made);
  else if (Asked.Role == Convert || (MayCopy && Store.peek(From, Slot::Shift)))
    Made = Store.create();
  else
    Made = shareData(From);
  Store.set(Made, Slot::IsContiguous,
            Asked.Role == Contiguous ? Run.Symbols.constant(1)
                                     : Store.get(From, Slot::IsContiguous));
  if (Asked.Role != Reshape && Asked.Role != View) {
    Store.set(Made, Slot::ShapeOf, {From});
    return Made;
  }
  const Scalar Elements = Store.get(From, Slot::Count);
  Store.set(Made, Slot::Count, Elements);
  if (Asked.Role == Reshape)
    setShape(Made, Asked.Made, Asked.FirstArgument, Elements.Value);
  return Made;
}

Modelled Tensors::ask(const Query &Asked) {
  using enum TensorRole;
  const Term Tensor = Asked.Tensor;
  const Expr *Site = Asked.Made.Site;
  switch (Asked.Role) {
  case Data:
    return Site->getType()->isPointerType() ? Modelled(dataOf(Asked))
                                            : std::nullopt;
  case Rank:
    return Store.get(Tensor, Slot::Rank, Site);
  case Count:
    return Store.get(Tensor, Slot::Count, Site);
  case IsContiguous:
    // Another memory format says nothing of these strides.
    if (const Term Format = integer(Asked, 0); Format && !Format.is(0))
      return std::nullopt;
    return Scalar{nonZero(Store.get(Tensor, Slot::IsContiguous, Site).Value)};
  case Size:
  case Stride:
    if (const std::optional<Axis> Along = axisOf(Tensor, integer(Asked, 0)))
      return Scalar{Store.read(Asked.Role == Size
                                   ? Store.sizeAddress(Tensor, *Along)
                                   : TensorStore::strideAddress(Tensor, *Along),
                               Site)};
    return std::nullopt;
  case Sizes:
  case Strides: {
    const Scalar Begin{Asked.Role == Sizes
                           ? Store.sizeAddress(Tensor, {})
                           : TensorStore::strideAddress(Tensor, {})};
    if (!hasRole(Site->getType(), List) || !Asked.Made.Target.Value)
      return Site->getType()->isPointerType() ? Modelled(Begin) : std::nullopt;
    Run.Contents.setContent(Asked.Made.Target.Value, Run.Unit.AST.VoidPtrTy,
                            Begin);
    Store.write(Asked.Made.Target.Value + ListEntryBytes,
                Store.get(Tensor, Slot::Rank).Value);
    return Scalar();
  }
  default:
    if (Asked.Role < NewLike || Asked.Role > Self ||
        !hasRole(Site->getType(), Handle))
      return std::nullopt;
    if (!Asked.Made.Target.Value)
      return Asked.Role == Self ? Modelled(Asked.Made.This) : std::nullopt;
    Run.Contents.setContent(Asked.Made.Target.Value, Run.Unit.AST.VoidPtrTy,
                            {derive(Asked)});
    return Scalar();
  }
}

/// A handle may hold one tensor or another.
Modelled Tensors::onEachTensor(const Query &Asked) {
  if (Asked.Tensor.kind() != TermKind::Select || !Run.step()) {
    if (!baseOf(Asked.Tensor))
      return std::nullopt;
    const Call &Made = Asked.Made;
    Store.meet(
        Asked.Tensor,
        Run.Symbols.textOf(Made.Receiver ? *Made.Receiver : *Made.Written[0]));
    return ask(Asked);
  }
  const ArrayRef<Term> Arms = Asked.Tensor.operands();
  Modelled IfTrue, IfFalse;
  auto On = [&](Term Tensor) {
    return onEachTensor({Asked.Made, Asked.Role, Tensor, Asked.FirstArgument});
  };
  Run.branch(
      Arms[0], [&] { IfTrue = On(Arms[1]); }, [&] { IfFalse = On(Arms[2]); });
  if (!IfTrue || !IfFalse)
    return std::nullopt;
  if (!IfTrue->Value || !IfFalse->Value)
    return Scalar();
  // What holds on one side only is lost once they are joined.
  Conditions Facts = Run.guard();
  Facts.push_back(Arms[0]);
  IfTrue->Value = Store.normalForm(Facts)(IfTrue->Value);
  Facts.back() = logicalNot(Arms[0]);
  IfFalse->Value = Store.normalForm(Facts)(IfFalse->Value);
  return choose(Arms[0], *IfTrue, *IfFalse);
}

Modelled Tensors::model(const Call &Made) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Made.Callee);
  const std::optional<TensorRole> OfClass =
      Method && Made.This.Value ? Run.Unit.Whole.roleOf(*Method->getParent())
                                : std::nullopt;
  const std::optional<TensorRole> Role = Run.Unit.Whole.roleOf(*Made.Callee);
  const bool IsOfType =
      OfClass == TensorRole::List || OfClass == TensorRole::Handle;
  if ((Role.value_or(TensorRole::Opaque) == TensorRole::Opaque && !IsOfType) ||
      !Run.Models.begin())
    return std::nullopt;
  HasMetAny = true;
  if (OfClass == TensorRole::List)
    return modelList(Made);
  if (Modelled Copied =
          OfClass == TensorRole::Handle ? modelHandle(Made) : std::nullopt)
    return Copied;
  if (Role == TensorRole::Log) {
    for (const size_t Index : llvm::reverse(llvm::seq(Made.Written.size())))
      if (const QualType Type = Made.Written[Index]->getType();
          Type->isIntegerType() && !Type->isBooleanType()) {
        if (argumentValue(Run, Made, Index).Value.is(FatalSeverity))
          Run.abortProgram();
        break;
      }
    return Scalar();
  }
  if (Role == TensorRole::New && Made.Target.Value &&
      hasRole(Made.Site->getType(), TensorRole::Handle)) {
    const Term Tensor = allocate(Made);
    Store.set(Tensor, Slot::IsContiguous, Run.Symbols.constant(1));
    setShape(Tensor, Made, 0, {});
    Run.Contents.setContent(Made.Target.Value, Run.Unit.AST.VoidPtrTy,
                            {Tensor});
    return Scalar();
  }
  const bool IsMember = Made.This.Value && Made.Receiver;
  if (!Role || Role == TensorRole::Opaque ||
      (!IsMember && Made.Written.empty()))
    return std::nullopt;
  Term Tensor = IsMember ? Made.This.Value : argumentValue(Run, Made, 0).Value;
  if (Tensor &&
      (IsMember ? OfClass == TensorRole::Handle
                : hasRole(Made.Written[0]->getType(), TensorRole::Handle)))
    Tensor = Run.Contents.contentOf(Tensor, Run.Unit.AST.VoidPtrTy).Value;
  return Tensor ? onEachTensor({Made, *Role, Tensor, IsMember ? 0U : 1U})
                : std::nullopt;
}

Scalar Tensors::member(const Scalar &Owner, const MemberExpr &Member) {
  using enum TensorRole;
  const QualType Type = Member.getType();
  if (!Type->isArrayType() || Run.Layout.sizeOf(Run.Unit.AST.getBaseElementType(
                                  Type)) != ListEntryBytes)
    return {};
  const std::optional<TensorRole> Role =
      Run.Unit.Whole.roleOf(*Member.getMemberDecl());
  const bool IsStride = Role == Strides || Role == StridesReversed;
  if ((!IsStride && Role != Sizes && Role != SizesReversed) ||
      !baseOf(Owner.Value) || !Run.Models.begin())
    return {};
  HasMetAny = true;
  Store.meet(Owner.Value, Run.Symbols.textOf(*Member.getBase()));
  const Axis First{0, Role == SizesReversed || Role == StridesReversed};
  return {IsStride ? TensorStore::strideAddress(Owner.Value, First)
                   : Store.sizeAddress(Owner.Value, First)};
}

void Tensors::meetAll(ArrayRef<HeldValue> Memory) {
  for (const HeldValue &Held : Memory)
    if (const Term Base = baseOf(Held.Address);
        Base && TensorStore::isAttribute(Held.Address)) {
      Store.meet(Base, "");
      HasMetAny = true;
    }
}

void Tensors::normalise(Launch &Start) {
  // A view's sizes are made of those of its source, which take a round of their
  // own.
  constexpr int Rounds = 2;
  if (!HasMetAny)
    return;
  Substitution Related = Store.normalForm(Start.Guard);
  for (int Round = 0; Round < Rounds; ++Round)
    Start.rewrite(Related);
}

} // namespace cudatidy
