#include "fixits/vectorize/LaunchReach.h"

#include "analysis/syntax/Repeatable.h"
#include "fixits/plan/OtherBuilds.h"
#include "fixits/vectorize/Launches.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

Error checkUsesAreSeen(const Sweep &Work, KernelUses &Uses) {
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  if (Work.Kind == SweepKind::PerThread)
    if (Error Failure = Uses.checkLaunchesAreSeen(
            Kernel, "; to gain, each launch needs a smaller grid"))
      return Failure;
  for (size_t Depth = 0; Depth <= Work.Calls.size(); ++Depth) {
    const FunctionDecl &Function = *Work.functionAt(Depth);
    if (Depth == 0 && !Function.isTemplateInstantiation())
      continue;
    if (SourceLocation Unseen = Uses.findUnseenUse(Function); Unseen.isValid())
      return refuse(
          Unseen,
          "only the host pass or another build sees this, which may use '" +
              Function.getNameAsString() +
              "' with arguments that the rewrite does not suit");
  }
  return Error::success();
}

/// The first preprocessor directive in \p Range, if that is in one file.
static SourceLocation directiveIn(SourceRange Range,
                                  const ASTContext &Context) {
  const SourceText Source(Context);
  const std::optional<Span> Where = Source.find(Range);
  return Where ? Source.findDirective(*Where) : SourceLocation();
}

/// Whether the types at \p Site, and so the overload or the specialisation that
/// they choose, are the same in each build and instantiation.
static bool choosesOneKernel(const CallExpr &Site, const FunctionDecl &Host) {
  const ASTContext &Context = Host.getASTContext();
  auto IsAlias = [&](QualType Type) {
    for (; !Type.isNull(); Type = Type->getPointeeType())
      if (const auto *Alias = Type->getAs<TypedefType>();
          Alias && !Context.getSourceManager().isInSystemHeader(
                       Alias->getDecl()->getLocation()))
        return true;
    return false;
  };
  return !Host.isTemplateInstantiation() &&
         directiveIn(Host.getSourceRange(), Context).isInvalid() &&
         !findNode(&Site, [&](const Stmt *Node) {
           const auto *Name = dyn_cast<DeclRefExpr>(Node);
           if (Name &&
               llvm::any_of(Name->template_arguments(),
                            [&](const TemplateArgumentLoc &Written) {
                              const TypeSourceInfo *Type =
                                  Written.getTypeSourceInfo();
                              return Written.getLocation().isMacroID() ||
                                     !Type || IsAlias(Type->getType());
                            }))
             return true;
           const VarDecl *Variable = variableOf(Node);
           return (isa<Expr>(Node) && IsAlias(cast<Expr>(Node)->getType())) ||
                  (Variable && Variable->getTypeSpecStartLoc().isMacroID());
         });
}

/// The identifier or keyword in front of \p Place, if any.
static StringRef wordBefore(SourceLocation Place, const ASTContext &Context) {
  const std::optional<Token> Before = Lexer::findPreviousToken(
      Place, Context.getSourceManager(), Context.getLangOpts(),
      /*IncludeComments=*/false);
  return Before && Before->is(tok::raw_identifier) ? Before->getRawIdentifier()
                                                   : "";
}

/// Code that this parse leaves out, and that may give \p Named another value at
/// \p Form.
static SourceLocation findOtherValue(const ValueDecl &Named, const Launch &Form,
                                     KernelUses &Uses) {
  const ASTContext &Context = Named.getASTContext();
  const SourceLocation End =
      Context.getSourceManager().getFileLoc(launchSite(Form)->getEndLoc());
  const auto *Variable = dyn_cast<VarDecl>(&Named);
  const bool MayChange = Variable && Variable->isLocalVarDeclOrParm() &&
                         !Variable->getType().isConstQualified();
  for (SourceLocation Unseen : Uses.unseenPlacesOf(Named)) {
    // Only in a declaration does a type stand in front of the name.
    const StringRef Before = wordBefore(Unseen, Context);
    if (MayChange ? Unseen < End || !Form.Loops.empty()
                  : !Before.empty() && Before != "return")
      return Unseen;
  }
  // The trace takes no exception to be thrown.
  if (MayChange) {
    const FunctionSyntax Host(*Form.Trace->Root);
    if (const Stmt *Try = findNode(Host.body(), [&](const Stmt *Node) {
          return isa<CXXTryStmt>(Node) && Host.findChange(Node, Variable) &&
                 !Host.encloses(Node, launchSite(Form));
        }))
      return Try->getBeginLoc();
  }
  const auto *Function = dyn_cast<FunctionDecl>(&Named);
  return Function && Function->getBody()
             ? directiveIn(Function->getBody()->getSourceRange(), Context)
             : SourceLocation();
}

Error checkSizesAreSeen(const Launch &Form, KernelUses &Uses) {
  if (!launchSite(Form))
    return Error::success();
  const ASTContext &Context = Form.Kernel->getASTContext();
  llvm::SmallSetVector<const Stmt *, 8> Pending;
  const CallExpr &Site = *launchSite(Form);
  auto IsSize = [](QualType Type) {
    return Type->isIntegerType() || Type.getNonReferenceType()->isRecordType();
  };
  if (const auto *Direct = dyn_cast<CUDAKernelCallExpr>(&Site))
    Pending.insert_range(configurationOf(*Direct).take_front(2));
  for (const Expr *Argument : Site.arguments())
    if (IsSize(Argument->getType()))
      Pending.insert(Argument);
  SourceLocation Other;
  auto Differs = [&](const Stmt *Node) {
    Other = findMacroTwin(Node->getBeginLoc(), Context, Uses.text());
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    if (Other.isValid() || !Name)
      return Other.isValid();
    const ValueDecl *Named = Name->getDecl();
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    const auto *Variable = dyn_cast<VarDecl>(Named);
    if (Function ? isLibrary(*Function) ||
                       !(Function->getReturnType()->isIntegerType() ||
                         isDim3(Function->getReturnType()))
                 : Named->getType()->isPointerType())
      return false;
    if (Function)
      Pending.insert(Function->getBody());
    else if (Variable && !isa<ParmVarDecl>(Variable))
      Pending.insert(Variable->getAnyInitializer());
    Other = findOtherValue(*Named, Form, Uses);
    return Other.isValid();
  };
  for (size_t Next = 0; Next < Pending.size(); ++Next)
    if (findNode(Pending[Next], Differs))
      return refuse(Other, "in the host pass, in another build or after an "
                           "exception, this may give a launch of '" +
                               Form.Kernel->getName() + "' another shape");
  return Error::success();
}

Error checkReach(const Sweep &Work, const Launch &Form, KernelUses &Uses) {
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  const ASTContext &Context = Kernel.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  const StringRef Advice = "; to gain, this one needs a smaller grid";
  const CallExpr *Site = launchSite(Form);
  if (Uses.isShared(Form))
    return refuse(Form.Location, "other kernels share this launch" + Advice);
  if (Uses.hasNamesake(Kernel) &&
      !(Site && choosesOneKernel(*Site, *Form.Trace->Root)))
    return refuse(Form.Location,
                  "with other types, this launch starts another kernel of the "
                  "same name; give each kernel a name of its own");
  if (!Site)
    return Error::success();
  // A launch that is all in a macro is refused as such, when it is printed.
  const Stmt *Name = findNode(Site, [&](const Stmt *Node) {
    const auto *Reference = dyn_cast<DeclRefExpr>(Node);
    return Reference && declaresSameEntity(Reference->getDecl(), Form.Kernel);
  });
  if (!Name || directiveIn(Site->getSourceRange(), Context).isValid() ||
      (Sources.getSpellingLoc(cast<Expr>(Name)->getExprLoc()) !=
           Sources.getFileLoc(cast<Expr>(Name)->getExprLoc()) &&
       SourceText(Context).find(Site->getRParenLoc())))
    return refuse(Site, "a variable or the preprocessor chooses the kernel of "
                        "this launch; name it here");
  if (!isa<CUDAKernelCallExpr>(Form.Expression))
    if (ArrayRef<SourceLocation> Places = Uses.text().placesOf("clusterDim");
        !Places.empty())
      return refuse(Places.front(), "a smaller grid may be no multiple of this "
                                    "cluster");
  return Error::success();
}

/// Where \p Kernel is tied to a size of cluster or block, in any build.
static SourceLocation findCluster(const FunctionDecl &Kernel, UnitText &Words) {
  if (const auto *Cluster = Kernel.getAttr<CUDAClusterDimsAttr>())
    return Cluster->getLocation();
  if (ArrayRef<SourceLocation> Places =
          Words.placesOf("cudaFuncAttributeRequiredClusterWidth");
      !Places.empty())
    return Places.front();
  ASTContext &Context = Kernel.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  const SourceText Source(Context);
  for (StringRef Word : {"__cluster_dims__", "cluster_dims", "__block_size__"})
    for (SourceLocation Place : Words.placesOf(Word))
      for (const FunctionDecl *Declaration : patternOf(Kernel)->redecls()) {
        // What this build makes nothing of is no part of the declaration's
        // range.
        const Span Head{Sources.getExpansionLoc(Declaration->getBeginLoc()),
                        Sources.getExpansionLoc(Declaration->getLocation())};
        const Span Line{
            Head.Begin.getLocWithOffset(
                1 - int(Sources.getSpellingColumnNumber(Head.Begin))),
            Head.End};
        if (Line.contains(Place) ||
            llvm::any_of(Source.identifiers(Line).keys(), [&](StringRef Name) {
              return !Name.starts_with("__") &&
                     Context.Idents.get(Name).hadMacroDefinition();
            }))
          return Place;
      }
  return {};
}

Error checkAnyGridSuits(const Sweep &Work, KernelUses &Uses) {
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  const ASTContext &Context = Kernel.getASTContext();
  for (SourceLocation Unseen : Uses.unseenPlacesOf(Kernel))
    if (!Uses.isFollowedBy(Unseen, tok::lesslessless))
      return refuse(Unseen,
                    "only the host pass or another build sees this use of '" +
                        Kernel.getName() +
                        "', which may be another kernel that gets the "
                        "smaller grid too");
  if (SourceLocation Cluster = findCluster(Kernel, Uses.text());
      Cluster.isValid())
    return refuse(Cluster, "a smaller grid may be no multiple of this cluster");
  for (size_t Depth = 0; Depth <= Work.Calls.size(); ++Depth)
    if (SourceLocation Hash =
            directiveIn(Work.functionAt(Depth)->getSourceRange(), Context);
        Hash.isValid())
      return refuse(Hash, "the grid would have to shrink, and other builds may "
                          "do work here that depends on its size");
  return checkNoHiddenWork(Kernel.getBody(), Kernel,
                           {EffectKind::LaunchOrder, EffectKind::WarpOperation,
                            EffectKind::Barrier});
}

} // namespace cudatidy
