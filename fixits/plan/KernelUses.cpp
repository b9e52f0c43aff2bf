#include "fixits/plan/KernelUses.h"

#include "analysis/syntax/Syntax.h"
#include "fixits/edit/Fix.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {
namespace {

const Decl *keyOf(const ValueDecl &Named) {
  const auto *Function = dyn_cast<FunctionDecl>(&Named);
  return Function && !Named.hasAttr<CUDAGlobalAttr>()
             ? patternOf(*Function)
             : Named.getCanonicalDecl();
}

/// Finds the mentions of functions, other than in queries, and those of fields.
class MentionFinder : public DynamicRecursiveASTVisitor {
public:
  explicit MentionFinder(const SourceManager &Sources) : Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  llvm::DenseMap<const Decl *, SmallVector<KernelUses::Mention, 1>> Found;

  bool TraverseDecl(Decl *Declaration) override {
    const auto *Function = dyn_cast_or_null<FunctionDecl>(Declaration);
    if (!Declaration || Sources.isInSystemHeader(Declaration->getLocation()) ||
        (Function && Function->isDependentContext()))
      return true;
    const llvm::SaveAndRestore Inside(User, Function ? Function : User);
    return DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }

  bool TraverseCallExpr(CallExpr *Call) override {
    StringRef Name = libraryCallee(Call);
    return Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy") ||
           DynamicRecursiveASTVisitor::TraverseCallExpr(Call);
  }

  bool VisitCallExpr(CallExpr *Call) override {
    Calls[Call->getCallee()->IgnoreParenImpCasts()] = Call;
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    return add(*Name->getDecl(), Name);
  }

  bool VisitMemberExpr(MemberExpr *Name) override {
    return add(*Name->getMemberDecl(), Name);
  }

private:
  bool add(const ValueDecl &Named, const Expr *Name) {
    if (isa<FieldDecl, FunctionDecl>(Named))
      Found[keyOf(Named)].push_back({Name, User, Calls.lookup(Name)});
    return true;
  }

  const SourceManager &Sources;
  const FunctionDecl *User = nullptr;
  /// By the name of the callee.
  llvm::DenseMap<const Expr *, const CallExpr *> Calls;
};

/// Goes through the code as it is written, with no instantiation.
class NameFinder : public DynamicRecursiveASTVisitor {
public:
  NameFinder(const SourceManager &Sources, UnitText &Words)
      : Sources(Sources), Words(Words) {}

  KernelUses::WrittenNames Found;

  bool TraverseDecl(Decl *Declaration) override {
    if (!Declaration || Sources.isInSystemHeader(Declaration->getLocation()))
      return true;
    const NamedDecl *Inner = Template;
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Declaration);
        !Inner && Method && Method->getParent()->isTemplated())
      Inner = Method->getParent();
    if (!Inner && isa<FunctionDecl, TagDecl, VarDecl>(Declaration) &&
        Declaration->isTemplated())
      Inner = cast<NamedDecl>(Declaration);
    const llvm::SaveAndRestore Inside(Template, Inner);
    return DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }

  bool VisitNamedDecl(NamedDecl *Named) override {
    if (Named->hasAttr<CUDAGlobalAttr>())
      Found.Kernels[Named->getDeclName()].insert(Named->getCanonicalDecl());
    // An explicit instantiation has no node of its own.
    if (const auto *Pattern = dyn_cast<FunctionTemplateDecl>(Named))
      for (const FunctionDecl *Instance : Pattern->specializations())
        if (isTemplateExplicitInstantiationOrSpecialization(
                Instance->getTemplateSpecializationKind()))
          add(Instance->getPointOfInstantiation());
    return add(Named->getLocation());
  }

  /// Nor has the class in `template void Layer<float>::forward();`, so its name
  /// counts as seen on that line, or in the macro call that makes it.
  bool VisitClassTemplateDecl(ClassTemplateDecl *Pattern) override {
    for (const CXXRecordDecl *Instance : Pattern->specializations())
      for (const CXXMethodDecl *Method : Instance->methods()) {
        const SourceLocation Point = Method->getPointOfInstantiation();
        if (Point.isInvalid() ||
            !isTemplateExplicitInstantiationOrSpecialization(
                Method->getTemplateSpecializationKind()))
          continue;
        add(Point);
        const CharSourceRange Written = Sources.getExpansionRange(Point);
        const SourceLocation Line = Written.getBegin().getLocWithOffset(
            1 - static_cast<int>(Sources.getExpansionColumnNumber(Point)));
        for (SourceLocation Place : Words.placesOf(Pattern->getName()))
          if (Line <= Place && Place <= Written.getEnd())
            add(Place);
      }
    return true;
  }

  bool VisitCXXConstructorDecl(CXXConstructorDecl *Constructor) override {
    for (const CXXCtorInitializer *Member : Constructor->inits())
      add(Member->getMemberLocation());
    return true;
  }

  bool VisitExpr(Expr *Node) override {
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Node))
      for (const LambdaCapture &Capture : Lambda->explicit_captures())
        add(Capture.getLocation());
    llvm::TypeSwitch<const Expr *>(Node)
        .Case<DeclRefExpr, DependentScopeDeclRefExpr>(
            [&](const auto *Name) { add(Name->getLocation()); })
        .Case<MemberExpr, CXXDependentScopeMemberExpr, MSPropertyRefExpr>(
            [&](const auto *Name) { add(Name->getMemberLoc()); })
        .Case([&](const OverloadExpr *Name) { add(Name->getNameLoc()); });
    return true;
  }

  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return add(Type.getNameLoc());
  }

  bool VisitTemplateSpecializationTypeLoc(
      TemplateSpecializationTypeLoc Type) override {
    return add(Type.getTemplateNameLoc());
  }

private:
  bool add(SourceLocation Place) {
    auto &Holders = Found.Places[Sources.getSpellingLoc(Place)];
    if (Template && !llvm::is_contained(Holders, Template))
      Holders.push_back(Template);
    return true;
  }

  const SourceManager &Sources;
  UnitText &Words;
  /// The outermost one around the node at hand.
  const NamedDecl *Template = nullptr;
};

} // namespace

const CallExpr *launchSite(const Launch &Form) {
  return dyn_cast_or_null<CallExpr>(Form.Calls.empty() ? Form.Expression
                                                       : Form.Calls.front());
}

ArrayRef<KernelUses::Mention> KernelUses::mentionsOf(const ValueDecl &Named) {
  if (!Mentions) {
    MentionFinder Finder(Unit.context().getSourceManager());
    Finder.TraverseAST(Unit.context());
    Mentions = std::move(Finder.Found);
  }
  const auto Found = Mentions->find(keyOf(Named));
  return Found == Mentions->end() ? ArrayRef<Mention>()
                                  : ArrayRef(Found->second);
}

SourceLocation KernelUses::escapeOf(const FunctionDecl &Kernel) {
  for (const Mention &Use : mentionsOf(Kernel))
    if (llvm::none_of(Unit.launchForms(Kernel), [&](const Launch *Form) {
          return findNode(launchSite(*Form),
                          [&](const Stmt *Node) { return Node == Use.Name; });
        }))
      return Use.Name->getExprLoc();
  return {};
}

const KernelUses::WrittenNames &KernelUses::written() {
  if (!Written) {
    NameFinder Finder(Unit.context().getSourceManager(), Words);
    Finder.TraverseAST(Unit.context());
    Written = std::move(Finder.Found);
  }
  return *Written;
}

bool KernelUses::hasNamesake(const FunctionDecl &Kernel) {
  return written().Kernels.lookup(Kernel.getDeclName()).size() > 1;
}

bool KernelUses::isSeenByOtherUnit(SourceLocation Place) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  const FileID File = Sources.getFileID(Place);
  if (File == Sources.getMainFileID() || Sources.getIncludeLoc(File).isValid())
    return false;
  bool IsOtherUnit = false;
  for (const FunctionDecl *Kernel : Unit.kernels())
    for (const Launch *Form : Unit.launchForms(*Kernel)) {
      if (Form->Location == Place)
        return true;
      IsOtherUnit |= Sources.getFileID(Form->Location) == File;
    }
  // Besides, that unit may declare the kernel.
  return IsOtherUnit && isFollowedBy(Place, tok::l_paren);
}

bool KernelUses::isFollowedBy(SourceLocation Place, tok::TokenKind Kind) const {
  const std::optional<Token> Next = Lexer::findNextToken(
      Place, Unit.context().getSourceManager(), Unit.context().getLangOpts());
  return Next && Next->is(Kind);
}

SmallVector<SourceLocation, 1>
KernelUses::unseenPlacesOf(const NamedDecl &Named) {
  if (!Named.getIdentifier())
    return {};
  const SourceManager &Sources = Unit.context().getSourceManager();
  const auto *Function =
      dyn_cast_or_null<FunctionDecl>(Named.getParentFunctionOrMethod());
  const CharSourceRange Scope =
      Function ? Sources.getExpansionRange(Function->getSourceRange())
               : CharSourceRange();
  return llvm::filter_to_vector<1>(
      Words.placesOf(Named.getName()), [&](SourceLocation Place) {
        return (!Function ||
                (Scope.getBegin() < Place && Place < Scope.getEnd())) &&
               !written().Places.contains(Place) && !isSeenByOtherUnit(Place);
      });
}

SourceLocation KernelUses::findUnseenUse(const FunctionDecl &Function) {
  llvm::SmallSetVector<const NamedDecl *, 4> Pending;
  Pending.insert(&Function);
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    const NamedDecl &Named = *Pending[Next];
    if (const auto Unseen = unseenPlacesOf(Named); !Unseen.empty())
      return Unseen.front();
    if (Named.getIdentifier())
      for (SourceLocation Place : Words.placesOf(Named.getName()))
        Pending.insert_range(written().Places.lookup(Place));
  }
  return {};
}

SourceLocation KernelUses::placeOf(const Launch &Form) const {
  const CallExpr *Site = launchSite(Form);
  return Site ? Unit.context().getSourceManager().getSpellingLoc(
                    Site->getRParenLoc())
              : SourceLocation();
}

bool KernelUses::isShared(const Launch &Form) {
  if (!Started) {
    Started.emplace();
    for (const FunctionDecl *Kernel : Unit.kernels())
      for (const Launch *Start : Unit.launchForms(*Kernel))
        (*Started)[placeOf(*Start)].insert(patternOf(*Kernel));
  }
  return launchSite(Form) &&
         llvm::any_of((*Started)[placeOf(Form)], [&](const Decl *Other) {
           return Other != patternOf(*Form.Kernel);
         });
}

llvm::Error KernelUses::checkLaunchesAreSeen(const FunctionDecl &Kernel,
                                             StringRef Advice) {
  if (Kernel.isExternC())
    return refuse(Kernel.getLocation(),
                  "an extern \"C\" kernel can be launched by name" + Advice);
  if (Unit.launchForms(Kernel).empty())
    return refuse(Kernel.getLocation(),
                  "no launch of this kernel is seen" + Advice);
  if (SourceLocation Escape = escapeOf(Kernel); Escape.isValid())
    return refuse(Escape, "the kernel's address is taken here" + Advice);
  if (SourceLocation Unseen = findUnseenUse(Kernel); Unseen.isValid())
    return refuse(Unseen, "only the host pass or another build sees this, "
                          "which may launch or define '" +
                              Kernel.getName() + "'" + Advice);
  return llvm::Error::success();
}

} // namespace cudatidy
