#include "analysis/trace/machine/MemoryContents.h"
#include "analysis/domain/Logic.h"
#include "analysis/trace/machine/TermTable.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include <numeric>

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

Scalar MemoryContents::newOnHeap(SourceLocation Where) {
  constexpr unsigned MallocAlignment = 16;
  return {Symbols.newRegion({Storage::Local, MallocAlignment}, "", Where)};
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

/// A header only names its class, so other files hold it as a handle.
static bool isOfOpaqueClass(const ValueDecl &Member) {
  const auto *Class = dyn_cast<RecordDecl>(Member.getDeclContext());
  const SourceManager &Sources = Member.getASTContext().getSourceManager();
  return Class && Sources.isInMainFile(Class->getLocation()) &&
         !Sources.isInMainFile(Class->getFirstDecl()->getLocation());
}

/// Whether \p Site reads a member that its class may keep in step with others.
static bool readsHiddenMember(const Expr *Site) {
  while (const auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(
             Site ? Site->IgnoreParenImpCasts() : nullptr))
    Site = Element->getBase();
  const auto *Member = dyn_cast_if_present<MemberExpr>(
      Site ? Site->IgnoreParenImpCasts() : nullptr);
  return Member &&
         (Member->getMemberDecl()->getAccess() != AS_public ||
          isOfOpaqueClass(*Member->getMemberDecl()) ||
          (!Member->isArrow() && readsHiddenMember(Member->getBase())));
}

Scalar MemoryContents::unwritten(Term Address, unsigned Version, QualType Type,
                                 const Expr *Site, bool IsHidden) {
  const Term Base = baseOf(Address);
  auto Make = [&] {
    // What an entry point's caller has put there is as free as its arguments.
    const bool IsGiven = Base && Base.symbol()->IsFromOutside && Version == 0 &&
                         !IsHidden && !readsHiddenMember(Site) &&
                         Models.begin();
    const Scalar Value =
        Symbols.fresh(Type, IsGiven ? SymbolKind::Input : SymbolKind::Data,
                      Site ? Symbols.textOf(*Site) : "",
                      IsGiven ? Term()
                      : Base  ? Address - Base
                              : Address);
    Symbol &Description = Pool.edit(Value.Value);
    Description.IsFromOutside = IsGiven;
    if (!OnDevice)
      Description.ReadAt = Address;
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
  Known = Unwritten[Key] = Make();
  if (!OnDevice)
    Reads[Base].emplace_back(
        Version,
        HeldValue{Address,
                  Layout.sizeOf(isAddress(Type) ? Unit.AST.VoidPtrTy : Type),
                  isAddress(Type), Known, /*WasStored=*/false});
  return Known;
}

const Object &MemoryContents::objectAt(Term Base) const {
  const auto Constant = Tables.find(Base);
  return Constant != Tables.end() ? Constant->second : Now.object(Base);
}

Scalar MemoryContents::peek(Term Address) const {
  const Term Base = baseOf(Address);
  if (!Base || !(Address - Base).constant())
    return {};
  const Object &Holder = objectAt(Base);
  const Cell *Held = Holder.find((Address - Base).constantPart());
  return Held ? Held->Content : Unwritten.lookup({Address, Holder.Version});
}

std::vector<HeldValue>
MemoryContents::reachableFrom(ArrayRef<Term> Roots) const {
  constexpr size_t MaxValues = 1024;
  llvm::SetVector<Term> Bases;
  auto Follow = [&](Term Value) {
    for (Term Symbol : Value.symbols())
      if (Symbol.symbol()->Kind == SymbolKind::Base)
        Bases.insert(Symbol);
  };
  llvm::for_each(Roots, Follow);
  std::vector<HeldValue> Found;
  for (size_t Next = 0; Next < Bases.size() && Found.size() < MaxValues;
       ++Next) {
    const Term Base = Bases[Next];
    const Object &Holder = objectAt(Base);
    if (Holder.Version != 0)
      Found.push_back({Base});
    const size_t Before = Found.size();
    if (const auto Read = Reads.find(Base); Read != Reads.end())
      for (const auto &[Version, Held] : Read->second)
        if (const Term Offset = Held.Address - Base;
            Version == Holder.Version && Offset.constant() &&
            !Holder.find(Offset.constantPart()))
          Found.push_back(Held);
    for (const Cell &Held : Holder.Cells)
      Found.push_back(
          {Base + Held.Offset, Held.Bytes, isAddress(Held.Type), Held.Content});
    for (const HeldValue &Held : llvm::drop_begin(Found, Before))
      Follow(Held.Content.Value);
  }
  return Found;
}

void MemoryContents::restore(const HeldValue &Held) {
  if (const Term Read = Held.Content.Value;
      !Held.WasStored && Read && Read.symbol())
    Pool.edit(Read).ReadAt = Held.Address;
  if (Held.Content.Value)
    setContent(Held.Address, cellType(Unit.AST, Held.Bytes, Held.IsPointer),
               Held.Content);
  else
    forget(Held.Address, 0);
}

std::vector<HeldValue> MemoryContents::firstReadsOf(Term Base) const {
  std::vector<HeldValue> Found;
  for (const auto &[Version, Held] : Reads.lookup(Base))
    if (Version == 0)
      Found.push_back(Held);
  return Found;
}

void MemoryContents::noteArray(Term Address, Term Start, int64_t Stride,
                               int64_t Count) {
  if (const Term Base = baseOf(Start); Base && (Start - Base).constant())
    Arrays[Address - Address.constantPart()].push_back(
        {Address.constantPart(), Start.constantPart(), Stride, Count});
}

std::optional<MemoryContents::ArraySpan>
MemoryContents::arrayAround(Term Address) const {
  const int64_t At = Address.constantPart();
  if (const auto Found = Arrays.find(Address - At); Found != Arrays.end())
    for (const ArraySpan &Each : llvm::reverse(Found->second))
      if (Each.Element <= At && At < Each.Element + Each.Stride)
        return Each;
  return std::nullopt;
}

/// An element at a variable index, of an array in a struct or on the heap.
Scalar MemoryContents::hostTableEntry(Term Base, Term Offset, QualType Type) {
  const Object &Table = objectAt(Base);
  const int64_t Bytes = Layout.sizeOf(Type);
  if (Table.FillOffset && Table.Fill.Bytes == Bytes) {
    if (Table.FillOffset == Offset)
      return Table.Fill.Content;
    if (const auto Line = Table.FillIndex
                              ? linearIn(Table.FillOffset, Table.FillIndex)
                              : std::nullopt;
        Line && floorMod(Offset - Line->Rest, Line->Slope).is(0))
      return {Substitution(Table.FillIndex,
                           floorDiv(Offset - Line->Rest, Line->Slope))(
                  Table.Fill.Content.Value),
              Table.Fill.Content.Casts};
  }
  if (Offset.constant())
    return {};
  std::optional<ArraySpan> Span = arrayAround(Base + Offset);
  // Of new memory, only what was stored can be read.
  const bool IsNew =
      Base.symbol()->Memory.Where == Storage::Local && Table.Version == 0;
  if (!Span && !IsNew)
    return {};
  int64_t Stride = 0;
  for (const Summand &Part : Offset.summands())
    Stride = std::gcd(Stride, Part.Coefficient);
  Scalar Entry;
  size_t Count = 0;
  for (const Cell &Held : llvm::reverse(Table.Cells)) {
    const int64_t Within = Held.Offset - (Span ? Span->Start : 0);
    if (Held.Bytes != Bytes ||
        (Held.Offset - Offset.constantPart()) % Stride != 0 || Within < 0 ||
        (Span && Within >= Span->Stride * Span->Count))
      continue;
    if (++Count > MaxTableEntries)
      return {};
    Entry = Entry.Value ? choose(equal(Offset, Pool.constant(Held.Offset)),
                                 Held.Content, Entry)
                        : Held.Content;
  }
  return IsNew || static_cast<int64_t>(Count) == Span->Count ? Entry : Scalar();
}

/// `sizes[i]` for a small array whose entries are all known.
Scalar MemoryContents::tableEntry(Term Base, Term Offset, QualType Type) {
  const Object &Table = objectAt(Base);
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
  const int64_t Member = OnDevice ? 0 : Address.constantPart();
  if (const Term Choice = Address - Member; Choice.kind() == TermKind::Select &&
                                            !baseOf(Address) &&
                                            Limits.step(Now)) {
    const ArrayRef<Term> Arms = Choice.operands();
    const Scalar IfTrue = contentOf(Arms[1] + Member, Type, Site);
    return choose(Arms[0], IfTrue, contentOf(Arms[2] + Member, Type, Site));
  }
  const Term Base = baseOf(Address);
  if (!Base)
    return unwritten(Address, 0, Type, Site);
  const Term Offset = Address - Base;
  const Object &Holder = objectAt(Base);
  if (Models.isAllowed() &&
      (!Offset.constant() || !Holder.find(Offset.constantPart())))
    if (Scalar Entry = hostTableEntry(Base, Offset, Type);
        Entry.Value && Models.begin())
      return Entry;
  if (!Offset.constant()) {
    if (Scalar Entry = tableEntry(Base, Offset, Type); Entry.Value)
      return Entry;
    return unwritten(
        Address,
        llvm::all_of(Holder.Cells,
                     [](const Cell &Held) { return Held.Offset < 0; })
            ? Holder.Version
            : ++LastVersion,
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
    Holder.FillOffset = {};
    // A model keeps its own in front of an object, where no store reaches.
    if (Bytes > 0 && Offset.constant())
      Holder.erase(Offset.constantPart(), Bytes);
    else if (const auto Span = Bytes > 0 ? arrayAround(Address) : std::nullopt)
      Holder.erase(Span->Start, Span->Stride * Span->Count);
    else
      llvm::erase_if(Holder.Cells, [&](const Cell &Held) {
        return OnDevice || Held.Offset >= 0;
      });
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
  // A store of a float leaves what was read beside it as it was.
  if (!OnDevice && Base && (Address - Base).constant() && !isTracked(Type) &&
      Type->isFloatingType() && Models.isAllowed())
    return Now.modify(Base).erase((Address - Base).constantPart(), Bytes);
  if (!Base || !isFollowed(Base) || !(Address - Base).constant() ||
      !isTracked(Type)) {
    forget(Address, Bytes);
    if (Base && Models.isAllowed() && isTracked(Type) && Value.Value) {
      Object &Table = Now.modify(Base);
      Table.FillOffset = Address - Base;
      Table.FillIndex = {};
      Table.Fill = {0, Type, Bytes, Value};
    }
    return;
  }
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
  const Term Source = OnDevice ? Term() : baseOf(From.Value);
  for (const Leaf &Part : Parts) {
    const Term Address = From.Value + Part.Offset;
    const bool IsFirstRead =
        Source && Source.symbol()->IsFromOutside && !peek(Address).Value;
    Values.push_back(IsFirstRead && Part.IsHidden
                         ? unwritten(Address, versionOf(Source), Part.Type,
                                     nullptr, /*IsHidden=*/true)
                         : contentOf(Address, Part.Type));
    if (const Term Read = Values.back().Value;
        IsFirstRead && Read.symbol() && Read.symbol()->Name.empty())
      Pool.edit(Read).Name = Source.symbol()->Name + Part.Path;
  }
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
  const bool IsLocal = Base.symbol()->Memory.Where == Storage::Local &&
                       !Base.symbol()->IsFromOutside;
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
