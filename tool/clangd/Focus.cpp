#include "tool/clangd/Focus.h"

#include "analysis/syntax/Syntax.h"
#include "checks/CudaCheck.h"
#include "tool/clangd/HeaderBodies.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cudatidy {
namespace {

struct WrittenFunctionFinder : DynamicRecursiveASTVisitor {
  TextSpan Stretch;
  std::vector<const FunctionDecl *> Found;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    const std::optional<TextSpan> Text =
        TextSpan::of(Function->getSourceRange(),
                     Function->getASTContext().getSourceManager());
    if (Function->doesThisDeclarationHaveABody() && Text &&
        Text->meets(Stretch))
      Found.push_back(Function);
    return true;
  }
};

bool isDeviceHelper(const FunctionDecl *Function) {
  return Function->hasAttr<CUDADeviceAttr>();
}

} // namespace

std::optional<TextSpan> TextSpan::of(SourceRange Range,
                                     const SourceManager &Sources) {
  if (Range.isInvalid())
    return std::nullopt;
  const CharSourceRange Text = Sources.getExpansionRange(Range);
  if (!Sources.isWrittenInMainFile(Text.getBegin()) ||
      !Sources.isWrittenInMainFile(Text.getEnd()))
    return std::nullopt;
  return TextSpan{Sources.getFileOffset(Text.getBegin()),
                  Sources.getFileOffset(Text.getEnd()) +
                      Lexer::MeasureTokenLength(Text.getEnd(), Sources, {})};
}

KernelFocus::KernelFocus(Sema &Semantics, TextSpan Stretch,
                         const std::set<std::string> &Slow)
    : Semantics(Semantics) {
  WrittenFunctionFinder Finder;
  Finder.Stretch = Stretch;
  Finder.TraverseAST(Semantics.getASTContext());
  Written = std::move(Finder.Found);
  if (Written.empty())
    return;

  auto IsWritten = [&](const FunctionDecl *Function) {
    return Function && llvm::any_of(Written, [&](const FunctionDecl *Each) {
             return declaresSameEntity(Each, patternOf(*Function));
           });
  };
  const bool HasHelper = llvm::any_of(Written, isDeviceHelper);
  const bool HasHost = !llvm::all_of(Written, [](const FunctionDecl *Function) {
    return isKernel(*Function);
  });
  // An edited launch may be of a header's template.
  if (HasHost)
    restoreHeaderBodies(Semantics, Written);
  Analysis Whole(Semantics.getASTContext());
  const CallIndex &Index = Whole.tracing().Index;
  auto IsAffected = [&](const FunctionDecl *Kernel) {
    CallIndex::Functions Seed;
    Seed.insert(Kernel->getCanonicalDecl());
    if (IsWritten(Kernel) || Slow.contains(scopedName(*Kernel)))
      return IsWritten(Kernel);
    return (HasHost && llvm::any_of(Index.leadingTo(Seed), IsWritten)) ||
           (HasHelper &&
            findCalledNode(Kernel->getBody(), [&](const Stmt *Node) {
              return IsWritten(calleeOf(Node));
            }));
  };
  // A finding stands for all instantiations of a template.
  llvm::DenseSet<const FunctionDecl *> Patterns;
  for (const FunctionDecl *Kernel : Whole.kernels())
    if (!Patterns.contains(patternOf(*Kernel)) && IsAffected(Kernel))
      Patterns.insert(patternOf(*Kernel));
  for (const FunctionDecl *Kernel : Whole.kernels())
    (Patterns.contains(patternOf(*Kernel)) ? Inside : Outside)
        .push_back(Kernel);

  CallIndex::Functions Leading;
  for (const FunctionDecl *Kernel : Inside)
    Leading.insert(Kernel->getCanonicalDecl());
  Leading = Index.leadingTo(std::move(Leading));
  for (const FunctionDecl *Host : Index.leadingToTargets())
    (Leading.contains(Host) ? Launchers : OtherLaunchers).push_back(Host);
}

bool KernelFocus::hasDeviceCode() const {
  return !empty() && llvm::any_of(Written, [](const FunctionDecl *Function) {
    return isKernel(*Function) || isDeviceHelper(Function);
  });
}

bool KernelFocus::meets(TextSpan Stretch) const {
  return llvm::any_of(Written, [&](const FunctionDecl *Function) {
    return TextSpan::of(Function->getSourceRange(),
                        Semantics.getSourceManager())
        ->meets(Stretch);
  });
}

std::string KernelFocus::name() const {
  std::string Names;
  for (const FunctionDecl *Function : Written)
    Names += scopedName(*Function) + " ";
  return Names;
}

Analysis &KernelFocus::confine(SharedAnalysis &Shared) const {
  restoreHeaderBodies(Semantics, Inside);
  restoreHeaderBodies(Semantics, Launchers,
                      llvm::to_vector(llvm::concat<const FunctionDecl *const>(
                          OtherLaunchers, Outside, Inside)));
  // An analysis lists the kernels that have a body when it is made.
  std::vector<std::pair<FunctionDecl *, Stmt *>> Hidden;
  for (const FunctionDecl *Kernel : Outside) {
    FunctionDecl *Changed =
        Hidden
            .emplace_back(const_cast<FunctionDecl *>(Kernel), Kernel->getBody())
            .first;
    Changed->setBody(nullptr);
    Changed->setHasSkippedBody(true);
  }
  Analysis &Confined = Shared.get(Semantics.getASTContext());
  for (const auto &[Kernel, Body] : Hidden) {
    Kernel->setBody(Body);
    Kernel->setHasSkippedBody(false);
  }
  return Confined;
}

bool KernelFocus::revealOtherLaunches() const {
  return restoreHeaderBodies(
      Semantics, llvm::to_vector(llvm::concat<const FunctionDecl *const>(
                     OtherLaunchers, Outside)));
}

bool KernelFocus::covers(const Finding &Found, StringRef File) const {
  auto IsNamed = [&](const FunctionDecl *Function) {
    const std::optional<TextSpan> Text = TextSpan::of(
        patternOf(*Function)->getSourceRange(), Semantics.getSourceManager());
    auto IsInside = [&](const Remark &Said) {
      return Said.Where.File == File &&
             Text->meets({Said.Where.Offset, Said.Where.Offset});
    };
    return Text &&
           (IsInside(Found.Message) || llvm::any_of(Found.Notes, IsInside));
  };
  return (llvm::any_of(Inside, IsNamed) ||
          llvm::any_of(llvm::make_filter_range(Written, isDeviceHelper),
                       IsNamed)) &&
         llvm::none_of(Outside, IsNamed);
}

} // namespace cudatidy
