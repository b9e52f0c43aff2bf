#include "tool/clangd/TypingFilter.h"

#include "tool/lint/SharedObjects.h"
#include "tool/plugin/DiagnosticFilter.h"
#include "tool/project/Config.h"
#include "tool/support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include <mutex>
#include <set>

using namespace clang;

namespace cudatidy {
namespace {

/// What the last parse of a file that was not half-typed came to.
struct SettledParse {
  std::set<std::string> Errors;
  /// The name of the function, and the message.
  std::set<std::pair<std::string, std::string>> Findings;
};

std::mutex SettledLock;
llvm::StringMap<SettledParse> SettledParses;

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

/// clang-tidy puts the check's name at the end of the message.
StringRef checkOf(StringRef Message) {
  return Message.consume_back("]") ? Message.rsplit(" [").second : "";
}

class TypingFilter : public DiagnosticFilter {
public:
  TypingFilter(CompilerInstance &Compiler, StringRef File)
      : Compiler(Compiler), File(File) {
    const SourceManager &Sources = Compiler.getSourceManager();
    IsSaved = expectedToOptional(readFile(File)) ==
              Sources.getBufferData(Sources.getMainFileID());
    std::scoped_lock Held(SettledLock);
    if (auto Known = SettledParses.find(File); Known != SettledParses.end())
      Before = Known->second;
  }

  /// clangd replaces its client as soon as the checks have run.
  ~TypingFilter() override {
    std::scoped_lock Held(SettledLock);
    if (isSettled())
      SettledParses[File] = std::move(Now);
  }

private:
  bool isSettled() const {
    return IsSaved || !Before ||
           std::ranges::includes(Before->Errors, Now.Errors);
  }

  /// nvcc accepts a `__shared__` object with a constructor. Clang drops it, so
  /// its function still counts as broken.
  bool isAcceptedByNvcc(const Diagnostic &Info) const {
    ClassNames Names;
    if (Info.getID() == diag::err_shared_var_init)
      addClassOfVariable(Compiler.getSema(), Info.getLocation(), Names);
    return !Names.empty();
  }

  void judge(Level Severity, const Diagnostic &Info) override {
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    if (llvm::is_contained(checkNames(), checkOf(Message)))
      return judgeFinding(Severity, Info, Message);
    if (Severity >= Level::Error) {
      ErrorPlaces.push_back(Info.getLocation());
      if (isAcceptedByNvcc(Info))
        return;
      Now.Errors.emplace(Message);
    }
    pass(Severity, Info);
  }

  void judgeFinding(Level Severity, const Diagnostic &Info, StringRef Message) {
    EnclosingFunctionFinder Around;
    Around.Where = Info.getLocation();
    Around.TraverseAST(Compiler.getASTContext());
    std::pair Key{Around.Found ? Around.Found->getQualifiedNameAsString() : "",
                  Message.str()};
    if (!isSettled()) {
      if (Before->Findings.contains(Key))
        passFinding(Severity, Info, Message);
      return;
    }
    if (Around.Found && llvm::any_of(ErrorPlaces, [&](SourceLocation Error) {
          return contains(*Around.Found, Error);
        }))
      return;
    Now.Findings.insert(Key);
    passFinding(Severity, Info, Message);
    passFix(Info, checkOf(Message));
  }

  /// Without its fix, all of whose text clangd would underline.
  void passFinding(Level Severity, const Diagnostic &Info, StringRef Message) {
    DiagnosticStorage Parts;
    llvm::append_range(Parts.DiagRanges, Info.getRanges());
    pass(Severity, Diagnostic(Info.getDiags(), Info.getLocation(), Info.getID(),
                              Parts, Message));
  }

  /// clangd makes a note with edits a quick fix, and its text the title.
  void passFix(const Diagnostic &Info, StringRef Check) {
    if (Info.getFixItHints().empty())
      return;
    DiagnosticStorage Parts;
    llvm::append_range(Parts.FixItHints, Info.getFixItHints());
    std::string Title = ("apply the fix of " + Check).str();
    pass(Level::Note, Diagnostic(Info.getDiags(), Info.getLocation(),
                                 Info.getID(), Parts, Title));
  }

  CompilerInstance &Compiler;
  std::string File;
  bool IsSaved = false;
  std::optional<SettledParse> Before;
  SettledParse Now;
  std::vector<SourceLocation> ErrorPlaces;
};

} // namespace

void filterWhileTyping(CompilerInstance &Compiler, StringRef File) {
  DiagnosticFilter::install(Compiler.getDiagnostics(),
                            std::make_unique<TypingFilter>(Compiler, File));
}

} // namespace cudatidy
