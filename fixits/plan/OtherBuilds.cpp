#include "fixits/plan/OtherBuilds.h"

#include "analysis/syntax/Builds.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/trace/library/LibraryEffects.h"
#include "fixits/edit/SourceText.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Collects the places of some code, and the declarations that it names.
class NameCollector : public ConstDynamicRecursiveASTVisitor {
public:
  bool VisitStmt(const Stmt *Node) override {
    Places.push_back(Node->getBeginLoc());
    if (const auto *Name = dyn_cast<DeclRefExpr>(Node))
      Named.insert(Name->getDecl());
    if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Named.insert(Member->getMemberDecl());
    return true;
  }
  bool VisitTypeLoc(TypeLoc Type) override {
    Places.push_back(Type.getBeginLoc());
    if (const auto *Alias = dyn_cast<TypedefType>(Type.getTypePtr()))
      Named.insert(Alias->getDecl());
    else if (const TagDecl *Tag = Type.getType()->getAsTagDecl())
      Named.insert(Tag);
    return true;
  }

  std::vector<SourceLocation> Places;
  llvm::SetVector<const Decl *> Named;
};

} // namespace

llvm::Error checkBuildsAgree(const FunctionDecl &Kernel, SourceLocation Seen,
                             const Stmt *Launch) {
  const ASTContext &Context = Kernel.getASTContext();
  Builds Switches(Context, Seen);
  const SourceManager &Sources = Context.getSourceManager();
  const SourceText Source(Context);
  auto Refuse = [&](SourceLocation Place) {
    return refuse(Sources.getFileLoc(Place),
                  "another build may have other code here, for which the "
                  "repair is wrong");
  };
  NameCollector Found;
  Found.Named.insert(&Kernel);
  if (Launch)
    Found.TraverseStmt(Launch);
  for (size_t Next = 0; Next < Found.Named.size(); ++Next) {
    const Decl *Named = Found.Named[Next];
    if (Sources.isInSystemHeader(Named->getLocation()))
      continue;
    if (const auto *Function = dyn_cast<FunctionDecl>(Named);
        Function && Function->getDefinition())
      Named = Function->getDefinition();
    Found.Places.push_back(Named->getLocation());
    if (const std::optional<Span> Text = Source.find(Named->getSourceRange()))
      if (const SourceLocation Directive = Source.findDirective(*Text);
          Directive.isValid())
        return Refuse(Directive);
    Found.TraverseDecl(Named);
  }
  for (SourceLocation Place : Found.Places)
    if (Switches.maySwitch(Place))
      return Refuse(Place);

  // Other units may instantiate a template in a header with any type.
  const SourceLocation User = Launch ? Launch->getBeginLoc() : Seen;
  if (Kernel.isTemplateInstantiation() &&
      !Sources.isInMainFile(Sources.getFileLoc(User)))
    return refuse(Kernel.getLocation(), "another file may instantiate this "
                                        "template, and need another repair");
  return llvm::Error::success();
}

SourceLocation findMacroTwin(SourceLocation Place, const ASTContext &Context,
                             UnitText &Words) {
  const SourceManager &Sources = Context.getSourceManager();
  for (; Place.isMacroID(); Place = Sources.getImmediateMacroCallerLoc(Place)) {
    if (Sources.isMacroArgExpansion(Place))
      continue;
    const auto Definitions =
        llvm::filter_to_vector(Words.placesOf(Lexer::getImmediateMacroName(
                                   Place, Sources, Context.getLangOpts())),
                               [&](SourceLocation Name) {
                                 return follows(Name, {"define"}, Context);
                               });
    if (Definitions.size() > 1)
      return Definitions.back();
  }
  return {};
}

/// Whether \p Word, in code of \p Function that was not parsed, can only help
/// to compute a value.
static bool isHarmlessWord(StringRef Word, const FunctionDecl &Function,
                           ArrayRef<EffectKind> Harmless) {
  ASTContext &Context = Function.getASTContext();
  IdentifierInfo &Name = Context.Idents.get(Word);
  if (Name.isKeyword(Context.getLangOpts()))
    return !llvm::is_contained({tok::kw_asm, tok::kw_volatile, tok::kw_static,
                                tok::kw_extern, tok::kw_this, tok::kw_new,
                                tok::kw_reinterpret_cast},
                               Name.getTokenID());
  // Only through a pointer, a reference or an object can it reach further.
  auto IsNumber = [&](QualType Type) {
    const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
    return Type->isArithmeticType() ||
           (Record &&
            Context.getSourceManager().isInSystemHeader(
                Record->getLocation()) &&
            Record->getDeclContext()->getRedeclContext()->isTranslationUnit());
  };
  for (const Decl *Local : Function.decls())
    if (const auto *Variable = dyn_cast<VarDecl>(Local);
        Variable && Variable->getIdentifier() == &Name)
      return isPrivate(Variable) && IsNumber(Variable->getType());
  for (const ParmVarDecl *Formal : Function.parameters())
    if (Formal->getIdentifier() == &Name)
      return IsNumber(Formal->getType());
  const auto Found = Context.getTranslationUnitDecl()->lookup(&Name);
  return !Found.empty() && llvm::all_of(Found, [&](const NamedDecl *Named) {
    if (const auto *Type = dyn_cast<TypeDecl>(Named))
      return IsNumber(Context.getCanonicalTypeDeclType(Type));
    const FunctionDecl *Callee = Named->getUnderlyingDecl()->getAsFunction();
    if (!Callee || !isLibrary(*Callee))
      return false;
    const std::optional<EffectKind> Effect = effectOfLibrary(*Callee);
    return !Effect || llvm::is_contained(Harmless, *Effect);
  });
}

/// The first `#if` branch of \p Function that this build leaves out, and that
/// may do more than compute.
static SourceLocation findHiddenWork(const FunctionDecl &Function,
                                     Builds &Switches,
                                     ArrayRef<EffectKind> Harmless) {
  const ASTContext &Context = Function.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  const SourceText Source(Context);
  for (const SourceRange Branch : Switches.branchesIn(Function)) {
    if (findNode(Function.getBody(), [&](const Stmt *Node) {
          return Branch.fullyContains(Sources.getFileLoc(Node->getBeginLoc()));
        }))
      continue;
    const Span Whole{Branch.getBegin(), Branch.getEnd()};
    if (llvm::any_of(Source.namesInCode(Whole).keys(), [&](StringRef Word) {
          return !isHarmlessWord(Word, Function, Harmless);
        }))
      return Branch.getBegin();
  }
  return {};
}

/// Whether \p Node is a truth value that this build has fixed.
static bool isFixedChoice(const Stmt *Node, const ASTContext &Context) {
  const auto *Value = dyn_cast<Expr>(Node);
  return Value && Value->isPRValue() && Value->getType()->isBooleanType() &&
         !Value->isValueDependent() && Value->isIntegerConstantExpr(Context);
}

llvm::Error checkNoHiddenWork(ArrayRef<const Stmt *> Code,
                              const FunctionDecl &Kernel,
                              ArrayRef<EffectKind> Harmless) {
  const ASTContext &Context = Kernel.getASTContext();
  Builds Switches(Context, Kernel.getLocation());
  llvm::DenseSet<const FunctionDecl *> Called;
  SourceLocation Hidden;
  auto Hides = [&](const Stmt *Node) {
    if (const FunctionDecl *Callee = calleeOf(Node);
        Callee && !isLibrary(*Callee) && Called.insert(Callee).second)
      Hidden = findHiddenWork(*Callee, Switches, Harmless);
    // The model leaves out the accesses of a branch that is never taken.
    const Expr *Test = branchesOf(Node).first;
    if (Test && (readsMemory(Node) || findCalledNode(Node, writesMemory)))
      if (const Stmt *Choice = findNode(Test, [&](const Stmt *Part) {
            return isFixedChoice(Part, Context) && Switches.findSwitched(Part);
          }))
        Hidden = Choice->getBeginLoc();
    return Hidden.isValid();
  };
  for (const Stmt *Statement : Code)
    if (findCalledNode(Statement, Hides))
      return refuse(Context.getSourceManager().getFileLoc(Hidden),
                    "another build may do work here that the rewrite does not "
                    "suit");
  return llvm::Error::success();
}

} // namespace cudatidy
