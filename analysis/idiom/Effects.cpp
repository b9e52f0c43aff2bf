#include "analysis/idiom/Effects.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cudatidy {
namespace {

struct Intrinsic {
  llvm::StringLiteral Prefix;
  Effect Kind;
};

/// Library functions are judged by name: their bodies are often not parsed.
constexpr Intrinsic Intrinsics[] = {
    {"__syncthreads", Effect::Barrier},
    {"__barrier", Effect::Barrier},
    {"__nvvm_bar", Effect::Barrier},
    {"__syncwarp", Effect::WarpOperation},
    {"__shfl", Effect::WarpOperation},
    {"__ballot", Effect::WarpOperation},
    {"__all", Effect::WarpOperation},
    {"__any", Effect::WarpOperation},
    {"__uni_sync", Effect::WarpOperation},
    {"__activemask", Effect::WarpOperation},
    {"__match", Effect::WarpOperation},
    {"__reduce", Effect::WarpOperation},
    {"nvcuda::", Effect::WarpOperation},
    {"atomic", Effect::Atomic},
    {"__nv_atomic", Effect::Atomic},
    {"__atomic", Effect::Atomic},
    {"__threadfence", Effect::Atomic},
    {"__ldcv", Effect::Volatile},
    {"__nvvm_read_ptx_sreg", Effect::ThreadIndex},
    {"cudaGridDependencySynchronize", Effect::LaunchOrder},
    {"cudaTriggerProgrammaticLaunchCompletion", Effect::LaunchOrder},
    {"__nvvm", Effect::OpaqueCall},
    {"__pipeline", Effect::OpaqueCall},
    {"__nanosleep", Effect::OpaqueCall},
    {"clock", Effect::OpaqueCall},
    {"printf", Effect::OpaqueCall},
    {"vprintf", Effect::OpaqueCall},
    {"malloc", Effect::OpaqueCall},
    {"free", Effect::OpaqueCall},
    {"surf", Effect::OpaqueCall},
    {"cuda", Effect::OpaqueCall},
};

bool isBlockGroup(const ParmVarDecl *Formal) {
  const CXXRecordDecl *Group =
      Formal->getType().getNonReferenceType()->getAsCXXRecordDecl();
  return Group && Group->getName() == "thread_block";
}

std::optional<Effect> effectOfGroups(const FunctionDecl &Callee,
                                     StringRef Name) {
  if (Name.ends_with("::sync") &&
      (Name.contains("thread_block::") ||
       llvm::any_of(Callee.parameters(), isBlockGroup)))
    return Effect::Barrier;
  for (StringRef Query :
       {"rank", "size", "this_", "tiled_partition", "_index", "num_", "dim_"})
    if (Name.rsplit("::").second.contains(Query))
      return Effect::ThreadIndex;
  return Effect::WarpOperation;
}

StringRef folderOf(const Decl &Declared) {
  const SourceManager &Sources = Declared.getASTContext().getSourceManager();
  StringRef Folder = llvm::sys::path::parent_path(
      Sources.getFilename(Sources.getFileLoc(Declared.getLocation())));
  Folder.consume_back("/crt");
  return Folder;
}

/// A number, or a plain struct of numbers such as `c10::Half`.
bool isNumber(QualType Type) {
  Type = Type.getNonReferenceType();
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  if (!Record)
    return Type->isArithmeticType();
  return Record->hasDefinition() && Record->isTriviallyCopyable() &&
         !Record->field_empty() && Record->getNumBases() == 0 &&
         llvm::all_of(Record->fields(), [](const FieldDecl *Field) {
           return !Field->getType()->isReferenceType() &&
                  isNumber(Field->getType());
         });
}

/// Whether \p Callee is an operator or a conversion among numbers.
bool isArithmetic(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (Method && Method->isInstance() &&
      !isNumber(Method->getFunctionObjectParameterType()))
    return false;
  bool Converts = isa<CXXConversionDecl>(Callee) ||
                  (isa<CXXConstructorDecl>(Callee) && !Callee.param_empty());
  return (Converts || (Callee.isOverloadedOperator() &&
                       Callee.getOverloadedOperator() != OO_Call)) &&
         llvm::all_of(Callee.parameters(), [](const ParmVarDecl *Formal) {
           return isNumber(Formal->getType());
         });
}

/// Whether \p Callee comes with the toolkit, the compiler or the standard
/// library, whose functions with effects are all known by name.
bool isFamiliar(const FunctionDecl &Callee, StringRef Name) {
  if (Callee.getBuiltinID() != 0 || Name.starts_with("std::") ||
      (Callee.isOverloadedOperator() && Name.starts_with("thrust::")))
    return true;
  ASTContext &Context = Callee.getASTContext();
  // The toolkit's folder, Clang's, and that of the intrinsics that Clang lacks.
  for (StringRef Landmark : {"dim3", "threadIdx", "__ldlu"})
    for (const NamedDecl *Found : Context.getTranslationUnitDecl()->lookup(
             &Context.Idents.get(Landmark)))
      if (llvm::any_of(Callee.redecls(), [&](const FunctionDecl *Declared) {
            return folderOf(*Declared) == folderOf(*Found);
          }))
        return true;
  return false;
}

std::optional<Effect> effectOfLibrary(const FunctionDecl &Callee) {
  std::string Qualified = Callee.getQualifiedNameAsString();
  StringRef Name = Qualified;
  // Making a group or a collective only notes the thread's place.
  if (isa<CXXConstructorDecl>(Callee) &&
      (Name.starts_with("cooperative_groups::") || Name.starts_with("cub::")))
    return Effect::ThreadIndex;
  if (Name.starts_with("cooperative_groups::"))
    return effectOfGroups(Callee, Name);
  if (Name.starts_with("cub::") && Name.contains("Block"))
    return Effect::Barrier;
  if (Name.starts_with("cub::"))
    return Effect::WarpOperation;
  if (Name.contains("::") && Name.contains("atomic"))
    return Effect::Atomic;
  if (Name.starts_with("cuda::std::") && !Name.contains("barrier"))
    return std::nullopt;
  for (const Intrinsic &Known : Intrinsics)
    if (Name.starts_with(Known.Prefix))
      return Known.Kind;
  if (isFamiliar(Callee, Name) || isArithmetic(Callee))
    return std::nullopt;
  return Effect::OpaqueCall;
}

std::optional<Effect> effectOfAssembly(const GCCAsmStmt &Assembly) {
  std::string Whole = Assembly.getAsmString();
  StringRef Text = Whole;
  if (Text.contains("griddepcontrol"))
    return Effect::LaunchOrder;
  bool ReadsSpecialRegister = llvm::any_of(
      llvm::drop_begin(llvm::split(Text, '%')), [](StringRef After) {
        return !After.empty() && llvm::isAlpha(After.front());
      });
  if (Assembly.isVolatile() || Assembly.getNumOutputs() == 0 ||
      Assembly.getNumClobbers() != 0 || ReadsSpecialRegister ||
      Text.contains('[') || Text.contains("sync") || Text.contains("mask"))
    return Effect::Assembly;
  return std::nullopt;
}

/// Finds the effects of single nodes, and of the functions that they call.
class EffectScan {
public:
  using Report = llvm::function_ref<void(Effect)>;

  void node(const Stmt *Node, bool InCallee, Report Found) {
    if (readsPlaceInGrid(Node)) {
      if (InCallee)
        Found(Effect::ThreadIndex);
    } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node)) {
      if (std::optional<Effect> Kind = effectOfAssembly(*Assembly))
        Found(*Kind);
    } else if (isa<CUDAKernelCallExpr, RecoveryExpr, CXXNewExpr, CXXDeleteExpr>(
                   Node)) {
      Found(Effect::OpaqueCall);
    } else if (isa<AtomicExpr>(Node)) {
      Found(Effect::Atomic);
    } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
      callee(Call->getDirectCallee(), Found);
    } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(Node)) {
      callee(Construction->getConstructor(), Found);
      if (const auto *End =
              Construction->getConstructor()->getParent()->getDestructor())
        callee(End, Found);
    } else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node)) {
      calleeCode(Default->getExpr(), Found);
    } else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Node)) {
      calleeCode(Member->getExpr(), Found);
    } else if (const auto *Value = dyn_cast<Expr>(Node)) {
      if (!Value->getType().isNull() && Value->getType().isVolatileQualified())
        Found(Effect::Volatile);
    }
  }

private:
  void calleeCode(const Stmt *Code, Report Found) {
    forEachNode<Stmt>(Code, [&](const Stmt *Node) { node(Node, true, Found); });
  }

  void callee(const FunctionDecl *Callee, Report Found) {
    if (Callee && (Callee->isTrivial() || !Seen.insert(Callee).second))
      return;
    if (Callee && isLibrary(*Callee)) {
      std::optional<Effect> Kind = effectOfLibrary(*Callee);
      // The body of a constexpr function is always parsed.
      if (Kind != Effect::OpaqueCall || !Callee->isConstexpr()) {
        if (Kind)
          Found(*Kind);
        return;
      }
    }
    const FunctionDecl *Definition = nullptr;
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (!Callee || !Callee->getBody(Definition) ||
        (Method && Method->isVirtual()))
      return Found(Effect::OpaqueCall);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (const CXXCtorInitializer *Member : Constructor->inits())
        calleeCode(Member->getInit(), Found);
    calleeCode(Definition->getBody(), Found);
  }

  llvm::SmallPtrSet<const FunctionDecl *, 16> Seen;
};

} // namespace

StringRef builtinReadBy(const Stmt *Node) {
  const auto *Call = dyn_cast<CallExpr>(Node);
  const auto *Method =
      Call ? dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee()) : nullptr;
  StringRef Owner = Method ? Method->getParent()->getName() : "";
  return Owner.consume_front("__cuda_builtin_") ? Owner.split('_').first : "";
}

bool readsBlockShape(const Stmt *Node) {
  return builtinReadBy(Node) == "blockDim";
}

bool readsPlaceInGrid(const Stmt *Node) {
  return !builtinReadBy(Node).empty() && !readsBlockShape(Node);
}

Effects::Effects(ArrayRef<const Stmt *> Sequence) {
  EffectScan Scan;
  for (const Stmt *Statement : Sequence)
    forEachNode<Stmt>(Statement, [&](const Stmt *Node) {
      Scan.node(Node, false, [&](Effect Kind) {
        const Stmt *&Place = Places[static_cast<unsigned>(Kind)];
        Place = Place ? Place : Node;
      });
    });
}

std::optional<Effect> Effects::first() const {
  for (unsigned Kind = 0; Kind < EffectCount; ++Kind)
    if (Places[Kind])
      return static_cast<Effect>(Kind);
  return std::nullopt;
}

bool Effects::onlyOrdersLaunches() const {
  Effects Rest = *this;
  Rest.Places[static_cast<unsigned>(Effect::LaunchOrder)] = nullptr;
  return !Rest.first();
}

} // namespace cudatidy
