#include "analysis/trace/library/LibraryEffects.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cudatidy {
namespace {

struct Intrinsic {
  llvm::StringLiteral Prefix;
  EffectKind Kind;
};

/// Library functions are judged by name: their bodies are often not parsed.
constexpr Intrinsic Intrinsics[] = {
    {"__syncthreads", EffectKind::Barrier},
    {"__barrier", EffectKind::Barrier},
    {"__nvvm_bar", EffectKind::Barrier},
    {"__syncwarp", EffectKind::WarpOperation},
    {"__shfl", EffectKind::WarpOperation},
    {"__ballot", EffectKind::WarpOperation},
    {"__all", EffectKind::WarpOperation},
    {"__any", EffectKind::WarpOperation},
    {"__uni_sync", EffectKind::WarpOperation},
    {"__activemask", EffectKind::WarpOperation},
    {"__match", EffectKind::WarpOperation},
    {"__reduce", EffectKind::WarpOperation},
    {"nvcuda::", EffectKind::WarpOperation},
    {"atomic", EffectKind::Atomic},
    {"__nv_atomic", EffectKind::Atomic},
    {"__atomic", EffectKind::Atomic},
    {"__threadfence", EffectKind::Atomic},
    {"__ldcv", EffectKind::Volatile},
    {"__nvvm_read_ptx_sreg", EffectKind::ThreadIndex},
    {"cudaGridDependencySynchronize", EffectKind::LaunchOrder},
    {"cudaTriggerProgrammaticLaunchCompletion", EffectKind::LaunchOrder},
    {"__nvvm", EffectKind::OpaqueCall},
    {"__pipeline", EffectKind::OpaqueCall},
    {"__nanosleep", EffectKind::OpaqueCall},
    {"clock", EffectKind::OpaqueCall},
    {"printf", EffectKind::OpaqueCall},
    {"vprintf", EffectKind::OpaqueCall},
    {"malloc", EffectKind::OpaqueCall},
    {"free", EffectKind::OpaqueCall},
    {"surf", EffectKind::OpaqueCall},
    {"cuda", EffectKind::OpaqueCall},
};

bool isBlockGroup(const ParmVarDecl *Formal) {
  const CXXRecordDecl *Group =
      Formal->getType().getNonReferenceType()->getAsCXXRecordDecl();
  return Group && Group->getName() == "thread_block";
}

std::optional<EffectKind> effectOfGroups(const FunctionDecl &Callee,
                                         StringRef Name) {
  if (Name.ends_with("::sync") &&
      (Name.contains("thread_block::") ||
       llvm::any_of(Callee.parameters(), isBlockGroup)))
    return EffectKind::Barrier;
  for (StringRef Query :
       {"rank", "size", "this_", "tiled_partition", "_index", "num_", "dim_"})
    if (Name.rsplit("::").second.contains(Query))
      return EffectKind::ThreadIndex;
  return EffectKind::WarpOperation;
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

} // namespace

std::optional<EffectKind> effectOfLibrary(const FunctionDecl &Callee) {
  // Nothing but its place in the grid ties code to a thread.
  if (const StringRef Builtin = builtinReadBy(Callee); !Builtin.empty())
    return Builtin == "blockDim" ? std::nullopt
                                 : std::optional(EffectKind::ThreadIndex);
  std::string Qualified = Callee.getQualifiedNameAsString();
  StringRef Name = Qualified;
  // Making a group or a collective only notes the thread's place.
  if (isa<CXXConstructorDecl>(Callee) &&
      (Name.starts_with("cooperative_groups::") || Name.starts_with("cub::")))
    return EffectKind::ThreadIndex;
  if (Name.starts_with("cooperative_groups::"))
    return effectOfGroups(Callee, Name);
  if (Name.starts_with("cub::") && Name.contains("Block"))
    return EffectKind::Barrier;
  if (Name.starts_with("cub::"))
    return EffectKind::WarpOperation;
  if (Name.contains("::") && Name.contains("atomic"))
    return EffectKind::Atomic;
  if (Name.starts_with("cuda::std::") && !Name.contains("barrier"))
    return std::nullopt;
  for (const Intrinsic &Known : Intrinsics)
    if (Name.starts_with(Known.Prefix))
      return Known.Kind;
  if (isFamiliar(Callee, Name) || isArithmetic(Callee))
    return std::nullopt;
  return EffectKind::OpaqueCall;
}

std::optional<EffectKind> effectOfAssembly(const GCCAsmStmt &Assembly) {
  std::string Whole = Assembly.getAsmString();
  StringRef Text = Whole;
  if (Text.contains("griddepcontrol"))
    return EffectKind::LaunchOrder;
  bool ReadsSpecialRegister = llvm::any_of(
      llvm::drop_begin(llvm::split(Text, '%')), [](StringRef After) {
        return !After.empty() && llvm::isAlpha(After.front());
      });
  if (Assembly.isVolatile() || Assembly.getNumOutputs() == 0 ||
      Assembly.getNumClobbers() != 0 || ReadsSpecialRegister ||
      Text.contains('[') || Text.contains("sync") || Text.contains("mask"))
    return EffectKind::Assembly;
  return std::nullopt;
}

} // namespace cudatidy
