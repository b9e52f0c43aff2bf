#include "tool/clangd/ParseWatch.h"

#include "tool/lint/SharedObjects.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;

namespace cudatidy {
namespace {

thread_local const ParseWatch *CurrentWatch = nullptr;

bool contains(const FunctionDecl &Function, SourceLocation Where) {
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  CharSourceRange Range = Sources.getExpansionRange(Function.getSourceRange());
  return Range.isValid() && Where.isValid() &&
         Sources.isPointWithin(Sources.getExpansionLoc(Where), Range.getBegin(),
                               Range.getEnd());
}

struct EnclosingFunctionFinder : DynamicRecursiveASTVisitor {
  SourceLocation Where;
  const FunctionDecl *Found = nullptr;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (contains(*Function, Where))
      Found = Function;
    return !Found;
  }
};

/// nvcc accepts a `__shared__` object with a constructor. Clang drops it, so
/// its function still counts as broken.
bool isAcceptedByNvcc(const Diagnostic &Info, CompilerInstance &Compiler) {
  ClassNames Names;
  if (Info.getID() == diag::err_shared_var_init)
    addClassOfVariable(Compiler.getSema(), Info.getLocation(), Names);
  return !Names.empty();
}

} // namespace

ParseWatch::ParseWatch(CompilerInstance &Compiler, bool Deferred)
    : Compiler(Compiler), Deferred(Deferred) {
  const SourceManager &Sources = Compiler.getSourceManager();
  Text = Sources.getBufferData(Sources.getMainFileID());
  CurrentWatch = this;
}

/// clangd replaces its client as soon as the checks have run.
ParseWatch::~ParseWatch() {
  if (CurrentWatch == this)
    CurrentWatch = nullptr;
}

const ParseWatch *ParseWatch::current() { return CurrentWatch; }

Sema &ParseWatch::sema() const { return Compiler.getSema(); }

std::vector<TextSpan> ParseWatch::errorSpans() const {
  std::vector<TextSpan> Spans;
  for (const SourceLocation Where : ErrorPlaces)
    if (const auto Text = TextSpan::of(Where, Compiler.getSourceManager()))
      Spans.push_back(*Text);
  return Spans;
}

bool ParseWatch::isInBrokenFunction(SourceLocation Where) const {
  if (ErrorPlaces.empty())
    return false;
  EnclosingFunctionFinder Around;
  Around.Where = Where;
  Around.TraverseAST(Compiler.getASTContext());
  return Around.Found && llvm::any_of(ErrorPlaces, [&](SourceLocation Error) {
           return contains(*Around.Found, Error);
         });
}

void ParseWatch::judge(Level Severity, const Diagnostic &Info) {
  if (Severity >= Level::Error) {
    ErrorPlaces.push_back(Info.getLocation());
    if (isAcceptedByNvcc(Info, Compiler))
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Errors.emplace(Message);
  }
  pass(Severity, Info);
}

} // namespace cudatidy
