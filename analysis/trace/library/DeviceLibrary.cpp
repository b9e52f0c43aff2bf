// The toolkit's device functions: thread indices, and accesses that are calls.

#include "analysis/trace/library/Library.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringSwitch.h"
#include <numeric>

using namespace clang;

namespace cudatidy {

static std::array<Term, 3> axesOf(const TermPool &Pool, SymbolKind Kind) {
  return {Pool.builtin(Kind, 0), Pool.builtin(Kind, 1), Pool.builtin(Kind, 2)};
}

/// The first template argument of \p Type, if it is an integer; otherwise 0.
static int64_t firstIntegerArgument(QualType Type) {
  const auto *Instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  if (!Instance ||
      Instance->getTemplateArgs()[0].getKind() != TemplateArgument::Integral)
    return 0;
  return Instance->getTemplateArgs()[0].getAsIntegral().getExtValue();
}

static Modelled modelBuiltinVariable(Machine &Run, const Call &Made) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Made.Callee);
  if (!Method)
    return std::nullopt;
  const auto Kind =
      llvm::StringSwitch<std::optional<SymbolKind>>(
          nameOf(*Method->getParent()))
          .Case("__cuda_builtin_threadIdx_t", SymbolKind::ThreadIdx)
          .Case("__cuda_builtin_blockIdx_t", SymbolKind::BlockIdx)
          .Case("__cuda_builtin_blockDim_t", SymbolKind::BlockDim)
          .Case("__cuda_builtin_gridDim_t", SymbolKind::GridDim)
          .Default(std::nullopt);
  if (!Kind)
    return std::nullopt;
  if (StringRef Name = nameOf(*Method); Name.consume_front("__fetch_builtin_"))
    return Scalar{Run.Pool.builtin(*Kind, Name.front() - 'x')};
  if (Made.Target.Value)
    Run.Contents.setElements(Made.Target, Made.Site->getType(),
                             axesOf(Run.Pool, *Kind));
  return Scalar();
}

/// Ranks and sizes of the cooperative groups that the type alone determines.
static Modelled modelGroup(Machine &Run, const Call &Made, StringRef Name) {
  if (!Made.Receiver || topNamespaceOf(*Made.Callee) != "cooperative_groups")
    return std::nullopt;
  const QualType Group = Made.Receiver->IgnoreParenImpCasts()->getType();
  const RecordDecl *Record = Group->getAsRecordDecl();
  if (!Record)
    return std::nullopt;
  auto Rank = [&](SymbolKind Index, SymbolKind Extent) {
    const auto At = axesOf(Run.Pool, Index), Of = axesOf(Run.Pool, Extent);
    return At[0] + Of[0] * (At[1] + Of[1] * At[2]);
  };
  auto Volume = [&](SymbolKind Extent) {
    const auto Of = axesOf(Run.Pool, Extent);
    return Of[0] * Of[1] * Of[2];
  };
  Term Index = Rank(SymbolKind::ThreadIdx, SymbolKind::BlockDim);
  Term Size = Volume(SymbolKind::BlockDim);
  if (nameOf(*Record) == "thread_block_tile" && firstIntegerArgument(Group)) {
    const Term Tile = Run.Pool.constant(firstIntegerArgument(Group));
    if (Name == "meta_group_rank")
      return Scalar{floorDiv(Index, Tile)};
    if (Name == "meta_group_size")
      return Scalar{floorDiv(Size + Tile - 1, Tile)};
    Index = floorMod(Index, Tile);
    Size = Tile;
  } else if (nameOf(*Record) == "grid_group") {
    Index = Index + Size * Rank(SymbolKind::BlockIdx, SymbolKind::GridDim);
    Size = Size * Volume(SymbolKind::GridDim);
  } else if (nameOf(*Record) != "thread_block") {
    return std::nullopt;
  } else if (Made.Target.Value &&
             (Name == "thread_index" || Name == "group_index")) {
    Run.Contents.setElements(Made.Target, Made.Site->getType(),
                             axesOf(Run.Pool, Name == "thread_index"
                                                  ? SymbolKind::ThreadIdx
                                                  : SymbolKind::BlockIdx));
    return Scalar();
  }
  if (Name == "thread_rank")
    return Scalar{Index};
  if (Name == "size" || Name == "num_threads")
    return Scalar{Size};
  return std::nullopt;
}

static Modelled modelIntrinsicAccess(Machine &Run, const Call &Made,
                                     StringRef Name) {
  if (Made.Arguments.empty() || !Made.Written[0]->getType()->isPointerType())
    return std::nullopt;
  AccessKind Kind = AccessKind::Load;
  if (llvm::is_contained({"__stcs", "__stcg", "__stwb", "__stwt"}, Name))
    Kind = AccessKind::Store;
  else if (Name.starts_with("atomic") && topNamespaceOf(*Made.Callee).empty())
    Kind = AccessKind::Atomic;
  else if (!llvm::is_contained(
               {"__ldg", "__ldcs", "__ldca", "__ldcg", "__ldlu", "__ldcv"},
               Name))
    return std::nullopt;
  const Scalar &Address = Made.Arguments[0];
  const QualType Type = Made.Written[0]->getType()->getPointeeType();
  Run.Events.recordAccess(Kind, Address, Type, *Made.Site);
  if (Kind != AccessKind::Load)
    Run.Contents.overwrite(Address.Value, Run.Layout.sizeOf(Type));
  if (Made.Target.Value)
    Run.Contents.copy(Made.Target, Address, Type);
  return Kind == AccessKind::Store
             ? Scalar()
             : Run.Contents.contentOf(Address.Value, Type, Made.Site);
}

static Modelled modelCopy(Machine &Run, const Call &Made, StringRef Name) {
  const bool IsPlain = Name == "memcpy" || Name == "__builtin_memcpy";
  const bool IsPrimitive = Name == "__pipeline_memcpy_async";
  if (!IsPlain && !IsPrimitive && Name != "memcpy_async")
    return std::nullopt;
  // A group may come first.
  auto IsPointer = [&](size_t Index) {
    return Index < Made.Written.size() &&
           Made.Written[Index]->getType()->isPointerType();
  };
  const size_t First = IsPointer(0) ? 0 : 1;
  if (!IsPointer(First) || !IsPointer(First + 1) ||
      First + 2 >= Made.Written.size())
    return std::nullopt;

  const QualType SizeType = Made.Written[First + 2]->getType();
  const Term Size = isAggregate(SizeType)
                        ? Run.Contents
                              .contentOf(Made.Arguments[First + 2].Value,
                                         Run.Unit.AST.getSizeType())
                              .Value
                        : argumentValue(Run, Made, First + 2).Value;
  const int64_t Bytes = Size ? Size.constant().value_or(0) : 0;
  const int64_t Demanded = IsPrimitive ? Bytes : firstIntegerArgument(SizeType);
  const bool FillsZeros = IsPrimitive && Made.Arguments.size() > 3 &&
                          !Made.Arguments[3].Value.is(0);
  for (const size_t Index : {First + 1, First}) {
    Scalar Address = argumentValue(Run, Made, Index);
    unsigned Alignment =
        IsPlain ? 1
                : Run.Layout.alignOf(
                      Made.Written[Index]->getType()->getPointeeType());
    if (Demanded > Alignment && llvm::isPowerOf2_64(Demanded)) {
      Alignment = Demanded;
      Address = Run.Symbols.demandAlignment(
          Address, Alignment, Made.Written[First + 2]->getBeginLoc());
    }
    Run.Events.recordBytes(
        Index == First ? AccessKind::Store : AccessKind::Load, Address,
        FillsZeros ? 0 : Bytes, Alignment, *Made.Site);
  }
  Run.Contents.overwrite(argumentValue(Run, Made, First).Value, Bytes);
  return IsPlain ? Made.Arguments[0] : Scalar();
}

/// The PTX manual wants a matrix aligned to the size of its fragment, and the
/// programming guide its rows to 16 bytes. What the call then touches is not
/// modelled.
static void promiseAlignedMatrix(Machine &Run, const Call &Made,
                                 StringRef Name) {
  constexpr int64_t MatrixAlignment = 32, RowAlignment = 16;
  const bool Stores = Name == "store_matrix_sync";
  if ((!Stores && Name != "load_matrix_sync") || Made.Arguments.size() < 3 ||
      topNamespaceOf(*Made.Callee) != "nvcuda")
    return;
  const size_t Index = Stores ? 0 : 1;
  const QualType Element = Made.Written[Index]->getType()->getPointeeType();
  const int64_t Fragment =
      Run.Layout.sizeOf(Made.Written[1 - Index]->getType());
  auto Promise = [&](const Scalar &Address, int64_t Wanted) {
    const unsigned Alignment = std::gcd(Wanted, Fragment);
    Run.Events.recordBytes(AccessKind::Promise,
                           Run.Symbols.demandAlignment(
                               Address, Alignment, Made.Site->getBeginLoc()),
                           Alignment, Alignment, *Made.Site);
  };
  Promise(Made.Arguments[Index], MatrixAlignment);
  // Elements of less than a byte come through `void *`.
  if (Run.Layout.sizeOf(Element))
    Promise(Run.Symbols.advance(Made.Arguments[Index], Element,
                                Made.Arguments[2].Value),
            RowAlignment);
}

/// Both ends of a bulk copy are 16-byte aligned.
static void promiseAlignedBulk(Machine &Run, const Call &Made, StringRef Name) {
  constexpr unsigned Alignment = 16;
  if (!llvm::is_contained({"cp_async_bulk", "cp_reduce_async_bulk",
                           "cp_async_bulk_global_to_shared",
                           "cp_async_bulk_shared_to_global", "memcpy_async_tx"},
                          Name))
    return;
  int Left = 2;
  for (const auto [Written, Address] : llvm::zip(Made.Written, Made.Arguments))
    if (Written->getType()->isPointerType() && Written->isPRValue() &&
        --Left >= 0)
      Run.Events.recordBytes(AccessKind::Promise,
                             Run.Symbols.demandAlignment(
                                 Address, Alignment, Made.Site->getBeginLoc()),
                             Alignment, Alignment, *Made.Site);
}

/// Another lane's value has the same constant factor as this one's.
static Term shuffled(Term Value) {
  int64_t Factor = Value.constantPart() == INT64_MIN ? 1 : Value.constantPart();
  for (const Summand &Part : Value.summands())
    Factor = std::gcd(Factor, Part.Coefficient);
  const Term Other = Value.pool().opaque(Value);
  Value.pool().edit(Other).PerThread = true;
  return Other * Factor;
}

Modelled modelDevice(Machine &Run, const Call &Made, StringRef Name) {
  if (Name.starts_with("__cvta_") && Made.Arguments.size() == 1)
    return Made.Arguments[0];
  if (Name.starts_with("__shfl") && Name.ends_with("_sync") &&
      Made.Arguments.size() > 1 && Made.Site->getType()->isIntegerType())
    return Scalar{shuffled(Made.Arguments[1].Value)};
  promiseAlignedMatrix(Run, Made, Name);
  promiseAlignedBulk(Run, Made, Name);
  if (Modelled Result = modelBuiltinVariable(Run, Made))
    return Result;
  if (Modelled Result = modelGroup(Run, Made, Name))
    return Result;
  if (Modelled Result = modelIntrinsicAccess(Run, Made, Name))
    return Result;
  return modelCopy(Run, Made, Name);
}

} // namespace cudatidy
