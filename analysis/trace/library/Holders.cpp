#include "analysis/trace/library/Holders.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {

constexpr int64_t LengthOffset = -8;
/// A longer run is not copied, and its copy holds unknown values.
constexpr int64_t MaxCopiedElements = 16;

static Scalar pointerIn(Machine &Run, const Scalar &Object) {
  return Run.Contents.contentOf(Object.Value, Run.Unit.AST.VoidPtrTy);
}

static Term lengthAt(Machine &Run, const Scalar &Begin, const Expr *Site) {
  return Run.Contents
      .contentOf(Begin.Value + LengthOffset, Run.Unit.AST.getSizeType(), Site)
      .Value;
}

Elements elementsOf(Machine &Run, const Scalar &Address, QualType Type) {
  ASTContext &AST = Run.Unit.AST;
  if (const ConstantArrayType *Array = AST.getAsConstantArrayType(Type))
    return {Address, Run.Pool.constant(Array->getSExtSize())};
  if (holderKind(Type) == Holder::Vector) {
    const Scalar Begin = pointerIn(Run, Address);
    return {Begin, lengthAt(Run, Begin, nullptr)};
  }
  const RecordDecl *Class = Type->getAsRecordDecl();
  if (!Class || nameOf(*Class) != "initializer_list")
    return {};
  return {pointerIn(Run, Address),
          Run.Contents
              .contentOf(Address.Value + Run.Layout.sizeOf(AST.VoidPtrTy),
                         AST.getSizeType())
              .Value};
}

namespace {

class HolderCall {
public:
  HolderCall(Machine &Run, const Call &Made, StringRef Name, QualType Class)
      : Run(Run), Made(Made), Name(Name), Element(firstTypeArgument(Class)),
        Operator(Made.Callee->getOverloadedOperator()),
        Sets(isa<CXXConstructorDecl>(Made.Callee) || Operator == OO_Equal) {}

  Modelled onPointer();
  Modelled onIterator();
  Modelled onVector();

private:
  QualType typeOf(size_t Index) const { return Made.Written[Index]->getType(); }
  /// The arguments without an allocator that is left to its default.
  size_t count() const {
    return llvm::count_if(Made.Written, [](const Expr *Each) {
      return !isa<CXXDefaultArgExpr>(Each);
    });
  }
  Term integer(size_t Index) const {
    return Index < count() && typeOf(Index)->isIntegerType()
               ? argumentValue(Run, Made, Index).Value
               : Term();
  }
  /// The pointer that the argument is or holds, if any.
  Scalar pointer(size_t Index) const;
  void hold(const Scalar &Object, const Scalar &Pointer) {
    Run.Contents.setContent(Object.Value, Run.Unit.AST.VoidPtrTy, Pointer);
  }
  /// \p Pointer as the result: as it is, or in an iterator.
  Scalar yield(const Scalar &Pointer);
  void setLength(const Scalar &Begin, Term Length) {
    Run.Contents.setContent(Begin.Value + LengthOffset,
                            Run.Unit.AST.getSizeType(), {Length});
  }
  Scalar at(const Scalar &Begin, Term Index) {
    return Run.Symbols.advance(Begin, Element, Index);
  }
  void storeElement(const Scalar &Slot, size_t Argument);
  Scalar copyOf(const Elements &From, QualType Type);
  Modelled setVector();

  Machine &Run;
  const Call &Made;
  const StringRef Name;
  QualType Element;
  const OverloadedOperatorKind Operator;
  /// It is a constructor or an assignment.
  const bool Sets;
};

} // namespace

Scalar HolderCall::pointer(size_t Index) const {
  if (Index >= count())
    return {};
  if (isAddress(typeOf(Index)))
    return argumentValue(Run, Made, Index);
  const Holder Kind = holderKind(typeOf(Index));
  return Kind == Holder::Pointer || Kind == Holder::Iterator
             ? pointerIn(Run, Made.Arguments[Index])
             : Scalar();
}

Scalar HolderCall::yield(const Scalar &Pointer) {
  if (!Made.Target.Value)
    return Pointer;
  hold(Made.Target, Pointer);
  return {};
}

Modelled HolderCall::onPointer() {
  if (Sets || Name == "reset") {
    const Scalar Given = count() == 0 ? Run.Symbols.constant(0) : pointer(0);
    if (!Given.Value || (count() > 1 && !isAddress(typeOf(0))))
      return std::nullopt;
    hold(Made.This, Given);
    return Made.This;
  }
  Scalar Held = pointerIn(Run, Made.This);
  if (Name == "get" || Name == "release" || Operator == OO_Arrow ||
      Operator == OO_Star)
    return Held;
  if (Operator == OO_Subscript && integer(0))
    return Run.Symbols.advance(Held, Made.Site->getType(), integer(0));
  if (isa<CXXConversionDecl>(Made.Callee))
    return Scalar{nonZero(Held.Value)};
  return std::nullopt;
}

Modelled HolderCall::onIterator() {
  if (!Made.This.Value) {
    const Term Left = pointer(0).Value, Right = pointer(1).Value;
    if (!Left || !Right ||
        (Operator != OO_EqualEqual && Operator != OO_ExclaimEqual))
      return std::nullopt;
    // A loop steps up to its end, and a bound tells more than an inequality.
    const Term Before = less(Left, Right);
    return Scalar{Operator == OO_EqualEqual ? logicalNot(Before) : Before};
  }
  Element = Element->getPointeeType();
  if (Sets && pointer(0).Value) {
    hold(Made.This, pointer(0));
    return Made.This;
  }
  if (Sets || Element.isNull())
    return std::nullopt;
  Scalar Held = pointerIn(Run, Made.This);
  if (Operator == OO_Star || Operator == OO_Arrow)
    return Held;
  if (Operator == OO_Plus && integer(0))
    return yield(at(Held, integer(0)));
  if (Operator != OO_PlusPlus)
    return std::nullopt;
  hold(Made.This, at(Held, Run.Pool.constant(1)));
  return Made.Site->isGLValue() ? Made.This : yield(Held);
}

void HolderCall::storeElement(const Scalar &Slot, size_t Argument) {
  if (holderKind(Element) == Holder::Pointer && pointer(Argument).Value)
    hold(Slot, pointer(Argument));
  else if (isTracked(Element) && isTracked(typeOf(Argument)))
    Run.Contents.setContent(Slot.Value, Element,
                            argumentValue(Run, Made, Argument));
  else if (ASTContext::hasSameUnqualifiedType(Element, typeOf(Argument)) &&
           isAggregate(Element))
    Run.Contents.copy(Slot, Made.Arguments[Argument], Element);
  else if (!Run.Layout.leaves(Element).empty())
    Run.Contents.overwrite(Slot.Value, Run.Layout.sizeOf(Element));
}

/// \p Type is that of the elements that are copied.
Scalar HolderCall::copyOf(const Elements &From, QualType Type) {
  const Scalar Begin = Run.Contents.newOnHeap(Made.Site->getBeginLoc());
  const int64_t Count = From.Count.constant().value_or(INT64_MAX);
  if (Count > MaxCopiedElements ||
      Run.Layout.sizeOf(Type) != Run.Layout.sizeOf(Element))
    Run.Contents.overwrite(Begin.Value, 0);
  else
    for (int64_t Index = 0; Index < Count; ++Index)
      Run.Contents.copy(at(Begin, Run.Pool.constant(Index)),
                        at(From.Begin, Run.Pool.constant(Index)), Element);
  setLength(Begin, From.Count);
  return Begin;
}

Modelled HolderCall::setVector() {
  Scalar Begin;
  if (count() == 0 || integer(0)) {
    Begin = Run.Contents.newOnHeap(Made.Site->getBeginLoc());
    // Its elements have values, which are not followed.
    if (count() > 0)
      Run.Contents.overwrite(Begin.Value, 0);
    setLength(Begin, count() == 0 ? Run.Pool.constant(0) : integer(0));
  } else if (const Elements Given =
                 elementsOf(Run, Made.Arguments[0], typeOf(0));
             Given.Count) {
    // A copy of unknown length is taken to be only read, and shares its source.
    Begin = Given.Count.constant() ? copyOf(Given, Element) : Given.Begin;
  } else if (count() == 2 && typeOf(0)->isPointerType() && pointer(1).Value) {
    const QualType Type = typeOf(0)->getPointeeType();
    const Term Size =
        Run.Pool.constant(std::max<int64_t>(Run.Layout.sizeOf(Type), 1));
    Begin = copyOf(
        {pointer(0), floorDiv(pointer(1).Value - pointer(0).Value, Size)},
        Type);
  } else {
    return std::nullopt;
  }
  hold(Made.This, Begin);
  return Made.This;
}

Modelled HolderCall::onVector() {
  if (Sets)
    return setVector();
  const Scalar Begin = pointerIn(Run, Made.This);
  auto Length = [&] {
    return lengthAt(Run, Begin, Name == "size" ? Made.Site : nullptr);
  };
  if (Name == "data" || Name == "front" || Name == "begin" || Name == "cbegin")
    return yield(Begin);
  if (Name == "end" || Name == "cend")
    return yield(at(Begin, Length()));
  if (Name == "back")
    return at(Begin, Length() - 1);
  if ((Name == "at" || Operator == OO_Subscript) && integer(0))
    return at(Begin, integer(0));
  if (Name == "size")
    return Scalar{Length()};
  if (Name == "empty")
    return Scalar{logicalNot(Length())};
  if (Name == "reserve")
    return Scalar();
  if (Name == "resize" && integer(0)) {
    Run.Contents.overwrite(Begin.Value, 0);
    setLength(Begin, integer(0));
    return Scalar();
  }
  if ((Name != "push_back" && Name != "emplace_back") || count() != 1)
    return std::nullopt;
  const Term Before = Length();
  Scalar Slot = at(Begin, Before);
  storeElement(Slot, 0);
  setLength(Begin, Before + 1);
  return Slot;
}

Modelled modelHolder(Machine &Run, const Call &Made, StringRef Name) {
  QualType Class;
  if (Made.This.Value)
    Class = (Made.Receiver ? Made.Receiver->IgnoreParenImpCasts() : Made.Site)
                ->getType();
  else if (Made.Callee->isOverloadedOperator() && !Made.Written.empty())
    Class = Made.Written[0]->getType();
  if (!Class.isNull() && Class->isPointerType())
    Class = Class->getPointeeType();
  const Holder Kind = holderKind(Class);
  if (Kind == Holder::None || (Kind != Holder::Iterator && !Made.This.Value) ||
      !Run.Models.begin())
    return std::nullopt;
  HolderCall Model(Run, Made, Name, Class);
  if (Kind == Holder::Pointer)
    return Model.onPointer();
  return Kind == Holder::Vector ? Model.onVector() : Model.onIterator();
}

} // namespace cudatidy
