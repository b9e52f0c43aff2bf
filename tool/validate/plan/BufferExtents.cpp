#include "tool/validate/plan/BufferExtents.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using cudatidy::runtime::ElementType;
using llvm::formatv;

namespace cudatidy::validate {
namespace {

constexpr int64_t MaxIterations = int64_t{1} << 40;
/// An array that would be longer has no bound that the analysis can see.
constexpr int64_t MaxExtent = int64_t{1} << 36;
/// Wide enough to reach both tails of an activation function.
constexpr ValueRange FloatValues = {-4, 4};
constexpr ValueRange IntegerValues = {-1000, 1000};
constexpr ValueRange IndexValues = {0, 255};

llvm::SmallSetVector<Term, 8> symbolsOf(const Access &Made) {
  llvm::SmallSetVector<Term, 8> Found(llvm::from_range,
                                      Made.Address.Value.symbols());
  for (Term Condition : Made.Guard)
    Found.insert_range(Condition.symbols());
  return Found;
}

/// The counter of the loop with which \p Made steps through the elements at
/// \p Base; no term if there is none, or data may end that loop in time.
Term counterThrough(Term Base, const Access &Made, const KernelModel &Kernel) {
  if (Made.Bytes == 0)
    return {};
  for (unsigned Number : Made.Loops) {
    Term Counter = Kernel.Loops[Number].Counter;
    bool IsCounted = llvm::none_of(Made.Guard, [&](Term Test) {
      return dependsOn(Test, Counter) &&
             (mentionsKind(Test, SymbolKind::Data) ||
              mentionsKind(Test, SymbolKind::Opaque));
    });
    if (IsCounted && Made.Address.Value == Base + Counter * Made.Bytes)
      return Counter;
  }
  return {};
}

bool isUntyped(QualType Type) {
  return Type->isVoidType() || Type->isCharType() || Type->isStdByteType();
}

bool hasLayout(QualType Type) {
  if (Type.isNull() || Type->isDependentType() || Type->containsErrors() ||
      Type->isIncompleteType() || Type->isFunctionType())
    return false;
  const RecordDecl *Record =
      Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return !Record || !Record->isInvalidDecl();
}

ValueRange usualValues(QualType Type, ElementType Element) {
  if (runtime::isFloating(Element))
    return FloatValues;
  if (Type->isBooleanType())
    return {0, 1};
  return IntegerValues;
}

} // namespace

SmallVector<Term, 8> indicesOf(const Access &Made) {
  return llvm::filter_to_vector<8>(symbolsOf(Made), isIndex);
}

ElementType elementTypeOf(QualType Type, const ASTContext &Context) {
  if (!hasLayout(Type))
    return ElementType::Int8;
  Type = Context.getBaseElementType(Type);
  if (const auto *Vector = Type->getAs<VectorType>())
    Type = Vector->getElementType();
  int64_t Bytes = Context.getTypeSizeInChars(Type).getQuantity();
  if (const CXXRecordDecl *Record = Type->getAsCXXRecordDecl()) {
    // The toolkit's 16-bit types hold their bits in an integer.
    StringRef Name = Record->getIdentifier() ? Record->getName() : "";
    if (Name.starts_with("__half"))
      return ElementType::Half;
    if (Name.starts_with("__nv_bfloat16"))
      return ElementType::BFloat16;
    ElementType First =
        Record->field_empty()
            ? ElementType::Int8
            : elementTypeOf(Record->field_begin()->getType(), Context);
    return Bytes % runtime::layoutOf(First).Bytes == 0 ? First
                                                       : ElementType::Int8;
  }
  if (Type->isBFloat16Type())
    return ElementType::BFloat16;
  bool IsReal = Type->isRealFloatingType();
  if (Bytes == 1)
    return ElementType::Int8;
  if (Bytes == 2)
    return IsReal ? ElementType::Half : ElementType::Int16;
  if (Bytes == 4)
    return IsReal ? ElementType::Float : ElementType::Int32;
  return IsReal ? ElementType::Double : ElementType::Int64;
}

bool Array::isAlwaysOverwritten() const {
  return Stored && !Loaded && llvm::none_of(Accesses, [](const Access *Made) {
           return llvm::any_of(symbolsOf(*Made), [](Term Part) {
             return llvm::is_contained({SymbolKind::Data, SymbolKind::Opaque},
                                       Part.symbol()->Kind);
           });
         });
}

BufferExtents::BufferExtents(const KernelModel &Kernel,
                             const KernelHints &Hints)
    : Kernel(&Kernel), Uses(buffersOf(Kernel)) {
  for (auto [Index, Formal] : llvm::enumerate(Kernel.Parameters))
    if (isPointer(Formal.Symbol))
      addArray(Index, Hints);
  boundIndices();

  for (const Access &Made : Kernel.Accesses) {
    for (Term Part : symbolsOf(Made)) {
      boundData(Part);
      const Symbol &About = *Part.symbol();
      if (isPointer(Part) && Made.Address.Value.mentions(Part) &&
          About.Memory.Where == Storage::Unknown &&
          llvm::none_of(Arrays, [&](const Array &Memory) {
            return Memory.Pointer->Symbol == Part;
          }))
        Obstacle = formatv("it follows a pointer that is no argument{0}; give "
                           "a --recording",
                           About.Name.empty() ? "" : " ('" + About.Name + "')");
    }
  }
  for (const Array &Memory : Arrays)
    if (usesOf(Memory).HasUnseenUses && !Memory.Length)
      Obstacle = formatv("the analysis does not see every use of '{0}'; give "
                         "its length with --inputs, or a --recording",
                         parameterName(*Memory.Pointer));
}

const Buffer &BufferExtents::usesOf(const Array &Memory) const {
  const auto *Found = Uses.find(Memory.Pointer->Symbol);
  assert(Found != Uses.end() && "every pointer parameter has a buffer");
  return Found->second;
}

void BufferExtents::addArray(size_t Index, const KernelHints &Hints) {
  Array &Memory = Arrays.emplace_back(Index, &Kernel->Parameters[Index]);
  QualType Element = Memory.Pointer->Type->getPointeeType();
  const Buffer &Used = usesOf(Memory);
  Memory.Loaded = Used.Loaded;
  Memory.Stored = Used.Stored;
  for (const Access &Made : llvm::make_pointee_range(Used.Accesses)) {
    if ((Element.isNull() || isUntyped(Element)) && hasLayout(Made.Type))
      Element = Made.Type;
    if (llvm::none_of(Memory.Accesses, [&](const Access *Other) {
          return Other->Address.Value == Made.Address.Value &&
                 Other->Kind == Made.Kind && Other->Bytes == Made.Bytes &&
                 Other->Guard == Made.Guard;
        }))
      Memory.Accesses.push_back(&Made);
  }
  Memory.Values = IntegerValues;
  if (hasLayout(Element)) {
    const ASTContext &Context = Kernel->Function->getASTContext();
    Element = Context.getBaseElementType(Element);
    Memory.Type = elementTypeOf(Element, Context);
    Memory.ElementBytes = Context.getTypeSizeInChars(Element).getQuantity();
    Memory.Alignment = Context.getTypeAlignInChars(Element).getQuantity();
    Memory.Values = usualValues(Element, Memory.Type);
  }
  Memory.Alignment = std::max(
      {Memory.Alignment, Memory.Pointer->Symbol.symbol()->Memory.Alignment,
       runtime::layoutOf(Memory.Type).Bytes});
  const std::string &Name = parameterName(*Memory.Pointer);
  if (auto Given = Hints.Ranges.find(Name); Given != Hints.Ranges.end()) {
    Memory.Values = Given->second;
    Memory.IsBounded = true;
  }
  if (auto Given = Hints.Lengths.find(Name); Given != Hints.Lengths.end())
    Memory.Length = std::min(Given->second, MaxExtent) * Memory.ElementBytes;
}

const Array *BufferExtents::sourceOf(Term Data) const {
  if (Data.symbol()->Kind != SymbolKind::Data)
    return nullptr;
  for (const Array &Memory : Arrays)
    for (const Access *Made : usesOf(Memory).Accesses)
      if (Made->Expression &&
          Made->Expression->getBeginLoc() == Data.symbol()->Location)
        return &Memory;
  return nullptr;
}

/// Any indices suit a table that is only read. Those of a store would have to
/// differ, or its threads race.
void BufferExtents::boundIndices() {
  llvm::SmallPtrSet<const Array *, 4> Gathering, Scattering;
  for (const Array &Memory : Arrays)
    for (const Access *Made : Memory.Accesses)
      for (auto [Coefficient, Monomial] : Made->Address.Value.summands())
        for (Term Part : Monomial.symbols())
          if (const Array *Source = sourceOf(Part); Source && Memory.Stored)
            Scattering.insert(Source);
          else if (Source && llvm::is_contained(Monomial.factors(), Part))
            Gathering.insert(Source);
  for (Array &Memory : Arrays)
    if (!Memory.IsBounded && Gathering.contains(&Memory) &&
        !Scattering.contains(&Memory) && !Memory.Stored &&
        (Memory.Type == ElementType::Int32 ||
         Memory.Type == ElementType::Int64)) {
      Memory.Values = IndexValues;
      Memory.IsBounded = true;
    }
}

void BufferExtents::boundData(Term Value) {
  if (const Array *Source = sourceOf(Value); Source && Source->IsBounded)
    DataRanges[Value] = {static_cast<int64_t>(Source->Values.Low),
                         static_cast<int64_t>(Source->Values.High)};
}

IntervalEvaluator BufferExtents::boxOf(const ConcreteLaunch &Start) const {
  assert(Start.Arguments.size() == Kernel->Parameters.size() &&
         "the launch is of another version of the kernel");
  IntervalEvaluator Known;
  if (Kernel->Accesses.empty())
    return Known;
  TermPool &Pool = Kernel->Accesses.front().Address.Value.pool();
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    int64_t Blocks = Start.Sizes[Axis];
    int64_t Threads = Start.Sizes[3 + Axis];
    Known.set(Pool.builtin(SymbolKind::GridDim, Axis), Blocks);
    Known.set(Pool.builtin(SymbolKind::BlockIdx, Axis), {0, Blocks - 1});
    Known.set(Pool.builtin(SymbolKind::BlockDim, Axis), Threads);
    Known.set(Pool.builtin(SymbolKind::ThreadIdx, Axis), {0, Threads - 1});
  }
  for (const Loop &Repeated : Kernel->Loops)
    Known.set(Repeated.Counter, {0, MaxIterations});
  for (auto [Formal, Value] :
       llvm::zip_equal(Kernel->Parameters, Start.Arguments))
    Known.set(Formal.Symbol, Value);
  for (auto [Data, Values] : DataRanges)
    Known.set(Data, Values);
  return Known;
}

std::string BufferExtents::whyUnbounded(const Array &Memory,
                                        const Access &Made) const {
  const std::string &Name = parameterName(*Memory.Pointer);
  for (Term Part : symbolsOf(Made))
    if (const Array *Source = sourceOf(Part);
        Source && !DataRanges.contains(Part))
      return formatv("what it touches of '{0}' depends on the values in '{1}'; "
                     "give their range with --inputs, or a --recording",
                     Name, parameterName(*Source->Pointer));
  return formatv("the analysis finds no bound on what it touches of '{0}'; "
                 "give its length with --inputs, or a --recording",
                 Name);
}

llvm::Expected<Extents>
BufferExtents::measure(const ConcreteLaunch &Start) const {
  Extents Reached(Arrays.size());
  IntervalEvaluator Known = boxOf(Start);
  for (auto [Memory, Span] : llvm::zip_equal(Arrays, Reached)) {
    Span.End = Memory.Length.value_or(0);
    if (Memory.Length || Start.threads() == 0 ||
        Start.Arguments[Memory.Index] == 0)
      continue;
    Term Base = Memory.Pointer->Symbol;
    // The last access tends to reach furthest, which spares the others' search.
    for (const Access *Made : llvm::reverse(Memory.Accesses)) {
      Term Offset = Made->Address.Value - Base;
      Conditions Guard = Made->Guard;
      // `c ? a[i] : b[i]` reaches into either.
      if (baseOf(Made->Address.Value) != Base || Offset.mentions(Base)) {
        Substitution Relative;
        for (Term Part : Made->Address.Value.symbols())
          if (isPointer(Part))
            Relative.bind(Part, Part.pool().constant(0));
        Offset = Relative(Made->Address.Value);
      }
      SmallVector<Term, 8> Indices = indicesOf(*Made);
      Span.End =
          maximise(Offset + Made->Bytes, Guard, Indices, Known, Span.End);
      Span.Begin = -maximise(-Offset, Guard, Indices, Known, -Span.Begin);
      bool FollowsData = llvm::any_of(Offset.symbols(), [&](Term Part) {
        return sourceOf(Part) && widthOf(Known(Part)) > UINT16_MAX &&
               !DataRanges.contains(Part);
      });
      if (Made->Bytes == 0 ||
          Span.bytes() > (FollowsData ? INT32_MAX : MaxExtent))
        return llvm::createStringError(whyUnbounded(Memory, *Made));
    }
    assert(Span.Begin <= 0 && Span.End >= 0 && "an extent holds its pointer");
  }
  return Reached;
}

int64_t BufferExtents::longest(const Extents &Reached) const {
  int64_t Most = 0;
  for (auto [Memory, Span] : llvm::zip_equal(Arrays, Reached))
    Most = std::max(Most, Span.bytes() / runtime::layoutOf(Memory.Type).Bytes);
  return Most;
}

bool BufferExtents::misaligns(const ConcreteLaunch &Start) const {
  if (Start.threads() == 0)
    return false;
  IntervalEvaluator Whole = boxOf(Start);
  for (const Access &Made : Kernel->Accesses) {
    Term Base = baseOf(Made.Address.Value);
    if (!Base || Made.Alignment == 1)
      continue;
    IntervalEvaluator Known = Whole;
    if (Base.symbol()->Memory.Where != Storage::Unknown)
      Known.set(Base, 0);
    SmallVector<Term, 8> Indices = indicesOf(Made);
    for (Term Index : Indices)
      Known.set(Index, 0);
    auto Fails = [&] {
      return Known.mayHold(Made.Guard) &&
             Known.exactly(Made.Address.Value).value_or(0) % Made.Alignment !=
                 0;
    };
    if (Fails())
      return true;
    // The second warp may own the second row.
    for (Term Index : Indices) {
      for (int64_t Step : {int64_t{1}, Kernel->Arch->WarpSize}) {
        Known.set(Index, std::min(Step, Whole(Index).Highest));
        if (Fails())
          return true;
      }
      Known.set(Index, 0);
    }
  }
  return false;
}

bool BufferExtents::overrunsLocalArray(const ConcreteLaunch &Start) const {
  for (const auto &[Base, Memory] : Uses) {
    const ValueDecl *Local = Base.symbol()->Declaration;
    if (!llvm::is_contained({Storage::Local, Storage::Shared},
                            Base.symbol()->Memory.Where) ||
        !Local || !Local->getType()->isConstantArrayType())
      continue;
    int64_t Length = Local->getASTContext()
                         .getTypeSizeInChars(Local->getType())
                         .getQuantity();
    for (const Access *Made : Memory.Accesses) {
      Term Counter = counterThrough(Base, *Made, *Kernel);
      if (!Counter)
        continue;
      IntervalEvaluator Known = boxOf(Start);
      Known.set(Counter, Length / Made->Bytes);
      if (Known.mayHold(Made->Guard))
        return true;
    }
  }
  return false;
}

bool BufferExtents::mayCoincide(const Array &First, const Array &Second) {
  if (First.Type != Second.Type || First.ElementBytes != Second.ElementBytes)
    return false;
  Term Common;
  for (const Array *Memory : {&First, &Second}) {
    if (Memory->Accesses.empty() || isRestricted(*Memory->Pointer))
      return false;
    for (const Access *Made : Memory->Accesses) {
      Term Offset = Made->Address.Value - Memory->Pointer->Symbol;
      if (Made->Kind == AccessKind::Atomic || (Common && Offset != Common) ||
          Made->Bytes != Memory->ElementBytes)
        return false;
      Common = Offset;
    }
  }
  Term Thread = Common.pool().builtin(SymbolKind::ThreadIdx, 0);
  std::optional<Linear> Form = linearIn(Common, Thread);
  return Form && !Form->Slope.is(0) &&
         llvm::none_of(Common.symbols(), [](Term Part) {
           return Part.symbol()->Kind == SymbolKind::Data;
         });
}

bool BufferExtents::addsFloatsAtomically() const {
  return llvm::any_of(Kernel->Accesses, [&](const Access &Made) {
    return Made.Kind == AccessKind::Atomic &&
           runtime::isFloating(
               elementTypeOf(Made.Type, Kernel->Function->getASTContext()));
  });
}

} // namespace cudatidy::validate
