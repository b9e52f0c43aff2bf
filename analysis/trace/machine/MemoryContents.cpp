#include "analysis/trace/machine/MemoryContents.h"
#include "analysis/domain/Logic.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cudatidy {

constexpr size_t MaxTableEntries = 16;

/// The alignment that the declaration guarantees. The compiler often gives
/// more, but need not.
static unsigned declaredAlignment(const ValueDecl &Variable, unsigned OfType) {
  for (const auto *Request : Variable.specific_attrs<AlignedAttr>())
    if (Request->isAlignmentDependent())
      return OfType;
  return std::max(OfType, Variable.getMaxAlignment() / CHAR_BIT);
}

Scalar MemoryContents::newObject(QualType Type, const ValueDecl *Variable) {
  Region Memory{Storage::Local, Layout.alignOf(Type),
                Layout.elementBytes(Type)};
  if (!Variable) {
    Locals.push_back(Symbols.newRegion(Memory, "", {}));
    return {Locals.back()};
  }
  Memory.Alignment = declaredAlignment(*Variable, Memory.Alignment);
  const Term Base = Symbols.newRegion(Memory, nameOf(*Variable).str(),
                                      Variable->getLocation());
  Pool.edit(Base).Declaration = Variable;
  Locals.push_back(Base);
  return {Base};
}

Scalar MemoryContents::newStatic(const VarDecl &Variable) {
  const QualType Type = Variable.getType().getNonReferenceType();
  Region Memory{Storage::Global,
                declaredAlignment(Variable, Layout.alignOf(Type)),
                Layout.elementBytes(Type)};
  if (Variable.hasAttr<CUDASharedAttr>())
    Memory.Where = Variable.hasExternalStorage() ? Storage::DynamicShared
                                                 : Storage::Shared;
  if (Memory.Where == Storage::DynamicShared)
    Memory.Alignment =
        std::max(Memory.Alignment, Unit.Arch.DynamicSharedAlignment);
  const Scalar Home{Symbols.newRegion(Memory, nameOf(Variable).str(),
                                      Variable.getLocation())};
  Pool.edit(Home.Value).Declaration = &Variable;
  return Home;
}

void MemoryContents::freeLocals(size_t Keep) {
  for (Term Local : llvm::drop_begin(Locals, Keep))
    Now.forget(Local);
  Locals.resize(Keep);
}

bool MemoryContents::isInRegister(const Scalar &Address) const {
  const Term Base = baseOf(Address.Value);
  if (!Base)
    return Address.Value.kind() == TermKind::Select &&
           llvm::all_of(Address.Value.operands().drop_front(), [&](Term Arm) {
             return baseOf(Arm) && isInRegister({Arm});
           });
  const Symbol &Description = *Base.symbol();
  if ((Description.Memory.Where != Storage::Local && !Tables.contains(Base)) ||
      !Address.Casts.empty() || !(Address.Value - Base).constant())
    return false;
  return !Description.Declaration ||
         !Description.Declaration->getType()->isArrayType();
}

/// Other threads write device memory too, so only a thread's own is followed.
bool MemoryContents::isFollowed(Term Base) const {
  return !OnDevice || Base.symbol()->Memory.Where == Storage::Local;
}

Scalar MemoryContents::unwritten(Term Address, unsigned Version, QualType Type,
                                 const Expr *Site) {
  const Term Base = baseOf(Address);
  auto Make = [&] {
    const Scalar Value =
        Symbols.fresh(Type, SymbolKind::Data, Site ? Symbols.textOf(*Site) : "",
                      Base ? Address - Base : Address);
    Symbol &Description = Pool.edit(Value.Value);
    Description.PerThread |=
        OnDevice && (!Base || isFollowed(Base) || Base.symbol()->PerThread ||
                     Written.contains(Base));
    if (Site)
      Description.Location = Site->getBeginLoc();
    return Value;
  };
  if (!Base || Written.contains(Base) || Type.isVolatileQualified())
    return Make();
  const std::pair Key(Address, Version);
  Scalar Known = Unwritten.lookup(Key);
  if (Known.Value &&
      (Known.Value.symbol()->Kind == SymbolKind::Base) == isAddress(Type))
    return Known;
  return Unwritten[Key] = Make();
}

/// `sizes[i]` for a small array whose entries are all known.
Scalar MemoryContents::tableEntry(Term Base, Term Offset, QualType Type) {
  const auto Constant = Tables.find(Base);
  const Object &Table =
      Constant != Tables.end() ? Constant->second : Now.object(Base);
  const ValueDecl *Variable = Base.symbol()->Declaration;
  const int64_t Bytes = Layout.sizeOf(Type);
  if (!Variable || Table.Cells.empty() ||
      Table.Cells.size() > MaxTableEntries ||
      !Variable->getType()->isArrayType() ||
      Layout.sizeOf(Variable->getType()) !=
          Bytes * static_cast<int64_t>(Table.Cells.size()))
    return {};
  Scalar Entry = Table.Cells.back().Content;
  for (const Cell &Held : llvm::drop_begin(llvm::reverse(Table.Cells)))
    Entry =
        choose(equal(Offset, Pool.constant(Held.Offset)), Held.Content, Entry);
  return Entry;
}

Scalar MemoryContents::contentOf(Term Address, QualType Type,
                                 const Expr *Site) {
  Flow.read(Address, Type);
  if (!isTracked(Type))
    return {};
  // `c ? a : b` and std::min yield one of two addresses.
  if (Address.kind() == TermKind::Select && !baseOf(Address) &&
      Limits.step(Now)) {
    const Scalar IfTrue = contentOf(Address.operands()[1], Type, Site);
    return choose(Address.operands()[0], IfTrue,
                  contentOf(Address.operands()[2], Type, Site));
  }
  const Term Base = baseOf(Address);
  if (!Base)
    return unwritten(Address, 0, Type, Site);
  const Term Offset = Address - Base;
  const auto Constant = Tables.find(Base);
  const Object &Holder =
      Constant != Tables.end() ? Constant->second : Now.object(Base);
  if (!Offset.constant()) {
    if (Scalar Entry = tableEntry(Base, Offset, Type); Entry.Value)
      return Entry;
    return unwritten(Address,
                     Holder.Cells.empty() ? Holder.Version : ++LastVersion,
                     Type, Site);
  }
  const Cell *Held = Holder.find(Offset.constantPart());
  if (!Held)
    return unwritten(Address, Holder.Version, Type, Site);
  const int64_t Bytes = Layout.sizeOf(Type);
  if (Held->Bytes == Bytes || Bytes == 0 || Held->Bytes == 0 ||
      Held->Type->isReferenceType())
    return Held->Content;
  return Symbols.fresh(Type, SymbolKind::Opaque, "", Held->Content.Value);
}

void MemoryContents::overwrite(Term Address, int64_t Bytes) {
  // Code that is not followed may as well leave the bytes alone.
  Flow.write(Address, /*Bytes=*/0);
  forget(Address, Bytes);
}

void MemoryContents::forget(Term Address, int64_t Bytes) {
  const Term Only = baseOf(Address);
  for (Term Base : Only ? ArrayRef(Only) : Address.symbols()) {
    if (Base.symbol()->Kind != SymbolKind::Base)
      continue;
    if (!isFollowed(Base)) {
      Written.insert(Base);
      continue;
    }
    Object &Holder = Now.modify(Base);
    Holder.Version = ++LastVersion;
    const Term Offset = Address - Base;
    if (Bytes > 0 && Offset.constant())
      Holder.erase(Offset.constantPart(), Bytes);
    else
      Holder.Cells.clear();
  }
}

void MemoryContents::setContent(Term Address, QualType Type,
                                const Scalar &Value) {
  const Term Base = baseOf(Address);
  const int64_t Bytes =
      Layout.sizeOf(isAddress(Type) ? Unit.AST.VoidPtrTy : Type);
  Flow.write(Address, Bytes);
  if (Base && isFollowed(Base) && !isTracked(Type) &&
      Now.object(Base).Cells.empty())
    return;
  if (!Base || !isFollowed(Base) || !(Address - Base).constant() ||
      !isTracked(Type))
    return forget(Address, Bytes);
  Now.modify(Base).put(
      {(Address - Base).constantPart(), Type, Bytes,
       Value.Value ? Value : Symbols.fresh(Type, SymbolKind::Opaque)});
}

void MemoryContents::adjustToField(Scalar &Object, const FieldDecl &Field) {
  const std::optional<int64_t> Offset = Layout.offsetOf(Field);
  // A bit-field gets an address of its own, where nothing is ever found.
  Object.Value =
      Offset ? Object.Value + *Offset : newObject(Field.getType()).Value;
}

void MemoryContents::copy(const Scalar &To, const Scalar &From, QualType Type) {
  Flow.read(From.Value, Type);
  Flow.write(To.Value, Layout.sizeOf(Type));
  const ArrayRef<Leaf> Parts = Layout.leaves(Type);
  llvm::SmallVector<Scalar, 4> Values;
  for (const Leaf &Part : Parts)
    Values.push_back(contentOf(From.Value + Part.Offset, Part.Type));
  if (Parts.empty())
    return setContent(To.Value, Unit.AST.FloatTy, {});
  if (Parts.size() == Types::MaxLeaves)
    overwrite(To.Value, Layout.sizeOf(Type));
  for (auto [Part, Value] : llvm::zip(Parts, Values))
    setContent(To.Value + Part.Offset, Part.Type, Value);
}

void MemoryContents::zero(const Scalar &Target, QualType Type) {
  for (const Leaf &Part : Layout.leaves(Type))
    setContent(Target.Value + Part.Offset, Part.Type, Symbols.constant(0));
}

void MemoryContents::setElements(const Scalar &Target, QualType Type,
                                 ArrayRef<Term> Values) {
  for (auto [Part, Value] : llvm::zip(Layout.leaves(Type), Values))
    setContent(Target.Value + Part.Offset, Part.Type, {Value});
}

void MemoryContents::joinObject(Term Base, Term Tells, const State &Other) {
  const Object Mine = Now.object(Base);
  const Object &Theirs = Other.object(Base);
  const bool IsLocal = Base.symbol()->Memory.Where == Storage::Local;
  // Reading a variable that one side left uninitialised is not valid there.
  auto ContentIn = [&](const Object &Side, const Cell &Like) {
    const Cell *Held = Side.find(Like.Offset);
    if (Held && Held->Bytes == Like.Bytes)
      return Held->Content;
    if (IsLocal && Side.Version == 0 && !Held)
      return Like.Content;
    return unwritten(Base + Like.Offset, Side.Version, Like.Type, nullptr);
  };
  Object Joined;
  Joined.Version =
      Mine.Version == Theirs.Version ? Mine.Version : ++LastVersion;
  for (const Cell &Held : llvm::concat<const Cell>(Mine.Cells, Theirs.Cells)) {
    if (Joined.find(Held.Offset))
      continue;
    const Scalar IfMine = ContentIn(Mine, Held);
    Joined.put({Held.Offset, Held.Type, Held.Bytes,
                choose(Tells, IfMine, ContentIn(Theirs, Held))});
  }
  Now.modify(Base) = std::move(Joined);
}

void MemoryContents::join(State Other) {
  if (!Other.Reachable)
    return;
  if (!Now.Reachable) {
    Now = std::move(Other);
    return;
  }
  const Term Tells = joinPaths(Now, Other, Pool);
  for (Term Base : Now.differences(Other))
    joinObject(Base, Tells, Other);
}

void MemoryContents::joinAll(std::vector<State> Others) {
  // The last exit shares the longest path with what falls through.
  for (State &Other : llvm::reverse(Others)) {
    std::swap(Now, Other);
    join(std::move(Other));
  }
}

} // namespace cudatidy
