#include "analysis/cost/Narrowing.h"

#include "analysis/cost/Instructions.h"
#include "analysis/domain/Logic.h"
#include "analysis/idiom/Sweep.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/trace/machine/Types.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallSet.h"

using namespace clang;

namespace cudatidy {

namespace {

constexpr unsigned LeastBytes = 4;

bool isDeviceArray(const Access &Made) {
  const ValueDecl *Array = baseOf(Made.Address.Value).symbol()->Declaration;
  return storageOf(Made) == Storage::Global && Array &&
         Array->hasAttr<CUDADeviceAttr>() &&
         !Array->hasAttr<CUDAConstantAttr>() &&
         !Array->getType().isConstant(Array->getASTContext());
}

/// nvcc does not move padding along.
bool hasPadding(const CXXRecordDecl &Record, unsigned Bytes) {
  const ASTContext &Context = Record.getASTContext();
  int64_t Used = 0;
  for (const FieldDecl *Field : Record.fields())
    Used += Context.getTypeSizeInChars(Field->getType()).getQuantity();
  return Record.getNumBases() == 0 && Used < Bytes;
}

/// What all threads of a block read alike comes from a cache, at whatever
/// width.
bool isWorthWidening(const Access &Made) {
  const Term Address = Made.Address.Value;
  return (Made.Kind == AccessKind::Load || Made.Kind == AccessKind::Store) &&
         baseOf(Address) &&
         (storageOf(Made) == Storage::Unknown || isDeviceArray(Made)) &&
         dependsOnThread(Address);
}

bool mayBeAligned(const Access &Made, unsigned Bytes) {
  const Term Offset = Made.Address.Value - baseOf(Made.Address.Value);
  return Offset.constantPart() % Bytes == 0 &&
         canAlignEachThread(Offset, Bytes);
}

/// The variable that the whole of \p Made is copied into, or null.
const VarDecl *receiverOf(const Access &Made, const FunctionSyntax &Syntax) {
  const Stmt *Outer = Syntax.parent(Made.Expression);
  while (isa_and_present<ImplicitCastExpr, ParenExpr, CXXConstructExpr,
                         ExprWithCleanups>(Outer))
    Outer = Syntax.parent(Outer);
  if (const auto *Assignment = dyn_cast_if_present<CXXOperatorCallExpr>(Outer);
      Assignment && Assignment->getOperator() == OO_Equal)
    return isPrivate(variableOf(Assignment->getArg(0)))
               ? variableOf(Assignment->getArg(0))
               : nullptr;
  if (const FunctionDecl *Callee = Outer ? calleeOf(Outer) : nullptr)
    for (const ParmVarDecl *Formal : Callee->parameters())
      if (const Expr *Passed = argumentFor(cast<Expr>(Outer), *Formal);
          Passed && Syntax.encloses(Passed, Made.Expression))
        return Formal;
  if (const auto *Declaration = dyn_cast_if_present<DeclStmt>(Outer))
    for (const Decl *Each : Declaration->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each);
          Variable && Variable->getInit() &&
          Syntax.encloses(Variable->getInit(), Made.Expression))
        return Variable;
  return nullptr;
}

/// nvcc loads only what is used.
bool usesOneMember(const Access &Made, const KernelModel &Kernel) {
  const FunctionDecl *Holder = holderOf(Made, Kernel);
  if (Made.Kind != AccessKind::Load || !Holder || !Holder->hasBody())
    return false;
  const VarDecl *Copy = receiverOf(Made, FunctionSyntax(*Holder));
  const auto *Owner =
      Copy ? dyn_cast<FunctionDecl>(Copy->getDeclContext()) : nullptr;
  if (!Owner || !Owner->hasBody() || isLibrary(*Owner))
    return false;
  const FunctionSyntax Syntax(*Owner);
  llvm::SmallSet<std::pair<const ValueDecl *, int64_t>, 2> Used;
  return !findNode(Syntax.body(), [&](const Stmt *Node) {
    if (!isa<DeclRefExpr>(Node) || variableOf(Node) != Copy)
      return false;
    if (const auto *Assignment =
            dyn_cast_if_present<CXXOperatorCallExpr>(Syntax.parent(Node));
        Assignment && Assignment->getOperator() == OO_Equal &&
        Assignment->getArg(0) == Node)
      return false;
    const auto *Member = dyn_cast_if_present<MemberExpr>(Syntax.parent(Node));
    if (!Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
        Member->getType()->isRecordType())
      return true;
    int64_t Lane = 0;
    if (Member->getType()->isArrayType()) {
      const auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(
          Syntax.parent(Syntax.parent(Member)));
      const std::optional<llvm::APSInt> Index =
          Element
              ? Element->getIdx()->getIntegerConstantExpr(Copy->getASTContext())
              : std::nullopt;
      if (!Index)
        return true;
      Lane = Index->getExtValue();
    }
    Used.insert({Member->getMemberDecl(), Lane});
    return Used.size() > 1;
  });
}

/// nvcc heeds `__builtin_assume_aligned`, in some places.
bool isPromised(const Access &Made, const KernelModel &Kernel) {
  return findCalledNode(Kernel.Function->getBody(),
                        [](const Stmt *Node) {
                          return libraryCallee(Node) ==
                                 "__builtin_assume_aligned";
                        }) != nullptr ||
         llvm::any_of(Made.Address.Casts, [](const Widening *Cast) {
           return Cast->ToType.empty();
         });
}

std::optional<Narrowing> narrowingOf(const Access &Made,
                                     const KernelModel &Kernel,
                                     const Types &Layout) {
  const unsigned Widest = Kernel.Arch->MaxVectorBytes;
  if (Made.Bytes <= Made.Alignment || Made.Alignment >= Widest ||
      !isWorthWidening(Made))
    return std::nullopt;
  Narrowing Found{NarrowingKind::Pack, &Made, Made.Address.Value, Made.Bytes,
                  Made.Alignment};
  const bool IsWhole = llvm::isPowerOf2_32(Made.Bytes) &&
                       Made.Bytes >= LeastBytes && Made.Bytes <= 2 * Widest &&
                       mayBeAligned(Made, std::min(Made.Bytes, Widest));
  if (Made.Type.isNull()) {
    Found.Kind = NarrowingKind::Copy;
    if (!IsWhole || !llvm::is_contained({"memcpy", "__builtin_memcpy"},
                                        libraryCallee(Made.Expression)))
      return std::nullopt;
  } else if (const CXXRecordDecl *Record = Made.Type->getAsCXXRecordDecl()) {
    const bool IsTriple = Layout.isLibraryValue(Made.Type) &&
                          Made.Bytes == 3 * Made.Alignment &&
                          nameOf(*Record).ends_with("3");
    if (IsTriple)
      Found.Kind = NarrowingKind::Triple;
    else if (!IsWhole || hasPadding(*Record, Made.Bytes) ||
             Record->hasAttr<PackedAttr>() ||
             Record->hasAttr<MaxFieldAlignmentAttr>())
      return std::nullopt;
    if (usesOneMember(Made, Kernel))
      return std::nullopt;
  } else {
    return std::nullopt;
  }
  return isPromised(Made, Kernel) ? std::nullopt : std::optional(Found);
}

/// The access to a whole vector that \p Made is to a member of, or null.
const Access *wholeOf(const Access &Made, const KernelModel &Kernel) {
  const Access *First = Kernel.Accesses.data();
  // A compound assignment loads between the two.
  for (const Access &Before :
       llvm::reverse(ArrayRef(First, &Made).take_back(2)))
    if (Before.Kind == AccessKind::Promise &&
        Before.Expression == Made.Expression && Before.Bytes > Made.Bytes &&
        Before.Bytes == Before.Alignment)
      return &Before;
  return nullptr;
}

/// A pointer of that kind may be a parameter or a variable, in any function.
bool mayBeRestricted(const Access &Made, const KernelModel &Kernel) {
  return isRestrictedBase(baseOf(Made.Address.Value)) ||
         findCalledNode(Kernel.Function->getBody(), [&](const Stmt *Node) {
           const VarDecl *Pointer = variableOf(Node);
           return Pointer && Pointer->getType().isRestrictQualified() &&
                  !llvm::is_contained(Kernel.Function->parameters(), Pointer);
         });
}

/// Whether nvcc cannot move \p Member past \p Other. It tells the members of
/// two vectors apart, unless one is cast from another type.
bool separates(const Access &Other, const Access &Member,
               const KernelModel &Kernel) {
  const Term Base = baseOf(Other.Address.Value);
  const bool Writes =
      Other.Kind == AccessKind::Store || Other.Kind == AccessKind::Atomic;
  return (Member.Kind == AccessKind::Load ? Writes
                                          : Other.Kind == AccessKind::Load) &&
         Base && Base != baseOf(Member.Address.Value) &&
         storageOf(Other) == Storage::Unknown &&
         (!wholeOf(Other, Kernel) || !Other.Address.Casts.empty() ||
          !Member.Address.Casts.empty()) &&
         !isa<CallExpr>(Other.Expression) ==
             (Other.Kind != AccessKind::Atomic) &&
         !mayBeRestricted(Other, Kernel) && !mayBeRestricted(Member, Kernel);
}

void addSplitVectors(const KernelModel &Kernel, std::vector<Narrowing> &Found) {
  llvm::MapVector<std::pair<Term, unsigned>, SmallVector<const Access *, 4>>
      ByVector;
  for (const Access &Made : Kernel.Accesses)
    if (const Access *Whole = wholeOf(Made, Kernel);
        Whole && isWorthWidening(Made)) {
      auto &Members =
          ByVector[{Whole->Address.Value, static_cast<unsigned>(Made.Kind)}];
      if (llvm::none_of(Members, [&](const Access *Known) {
            return Known->Address.Value == Made.Address.Value ||
                   Known->Guard != Made.Guard;
          }))
        Members.push_back(&Made);
    }
  for (const auto &[Key, Members] : ByVector) {
    const Access &First = *Members.front();
    const unsigned Bytes = wholeOf(First, Kernel)->Bytes;
    if (First.Bytes * Members.size() != Bytes ||
        Bytes > Kernel.Arch->MaxVectorBytes)
      continue;
    const ArrayRef<Access> Between(&First, Members.back());
    if (const Access *Other = llvm::find_if(
            Between,
            [&](const Access &Each) { return separates(Each, First, Kernel); });
        Other != Between.end())
      Found.push_back({NarrowingKind::Members, &First, Key.first, Bytes,
                       First.Bytes, Other});
  }
}

} // namespace

std::vector<Narrowing> findNarrowings(const KernelModel &Kernel) {
  const Types Layout(Kernel.Function->getASTContext());
  std::vector<Narrowing> Found;
  for (const Access &Made : Kernel.Accesses)
    if (std::optional<Narrowing> Split = narrowingOf(Made, Kernel, Layout))
      Found.push_back(*Split);
  addSplitVectors(Kernel, Found);
  llvm::sort(Found, [](const Narrowing &Left, const Narrowing &Right) {
    return Left.Made < Right.Made;
  });
  return Found;
}

} // namespace cudatidy
