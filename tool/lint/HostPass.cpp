#include "tool/lint/HostPass.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Parts of files.
class Regions {
public:
  void add(SourceRange Range, const SourceManager &Sources) {
    const auto [File, Begin] =
        Sources.getDecomposedExpansionLoc(Range.getBegin());
    const auto [Last, End] = Sources.getDecomposedLoc(
        Sources.getExpansionRange(Range.getEnd()).getEnd());
    if (File == Last)
      ByFile[File].emplace_back(Begin, End);
  }
  /// Whether one begins before \p Offset, and goes on to it.
  bool surround(FileID File, unsigned Offset) const {
    const auto Found = ByFile.find(File);
    return Found != ByFile.end() &&
           llvm::any_of(Found->second, [&](const auto &Range) {
             return Range.first < Offset && Offset <= Range.second;
           });
  }

private:
  llvm::DenseMap<FileID, std::vector<std::pair<unsigned, unsigned>>> ByFile;
};

struct DeviceFunctions : DynamicRecursiveASTVisitor {
  Regions Found;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    // Clang makes every constexpr function one of the host too.
    const auto *Host = Function->getAttr<CUDAHostAttr>();
    const auto *Device = Function->getAttr<CUDADeviceAttr>();
    if (Function->hasAttr<CUDAGlobalAttr>() ||
        (Device && !Device->isImplicit() && (!Host || Host->isImplicit())))
      Found.add(Function->getSourceRange(),
                Function->getASTContext().getSourceManager());
    return true;
  }
};

/// Follows `__CUDA_ARCH__` through conditions and macros. What it reaches is
/// *switched*.
class SwitchFinder {
public:
  explicit SwitchFinder(const ParsedUnit &Parsed)
      : Context(Parsed.context()), Sources(Context.getSourceManager()) {
    Device.TraverseAST(Context);
    for (const SourceRange Range : Parsed.skippedRanges())
      Skipped.add(Range, Sources);
  }

  bool reachesHostCode(ArrayRef<FileID> Files) {
    for (size_t Known = ~size_t{0};
         !Reaches && std::exchange(Known, Macros.size()) != Macros.size();)
      for (const FileID Each : Files)
        scan(Each);
    return Reaches;
  }

private:
  static StringRef wordOf(const Token &Next) {
    return Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
  }
  bool isSwitched(const Token &Next) const {
    return (wordOf(Next).starts_with("__CUDA_ARCH_") &&
            wordOf(Next) != "__CUDA_ARCH_LIST__") ||
           Macros.contains(wordOf(Next));
  }
  bool isIn(const Regions &Parts, const Token &Next) const {
    return Parts.surround(File, Sources.getFileOffset(Next.getLocation()));
  }
  bool inSwitchedBranch() const {
    return !Open.empty() && Open.back().IsSwitched;
  }

  void scan(FileID Wanted) {
    File = Wanted;
    Open.clear();
    Lexer Tokens(File, Sources.getBufferOrFake(File), Sources,
                 Context.getLangOpts());
    Token Next;
    for (Tokens.LexFromRawLexer(Next); Next.isNot(tok::eof);) {
      SmallVector<Token> Line;
      do {
        Line.push_back(Next);
        Tokens.LexFromRawLexer(Next);
      } while (Next.isNot(tok::eof) && !Next.isAtStartOfLine());
      if (Line.front().isNot(tok::hash))
        llvm::for_each(Line, [&](const Token &Each) { readCode(Each); });
      else if (Line.size() > 1)
        readDirective(Line);
    }
  }

  void readDirective(ArrayRef<Token> Line) {
    const StringRef Name = wordOf(Line[1]);
    const bool Asks =
        llvm::any_of(Line, [&](const Token &Each) { return isSwitched(Each); });
    if (Name.starts_with("if")) {
      const bool IsDead = !inSwitchedBranch() && isIn(Skipped, Line.front());
      Open.push_back({IsDead, inSwitchedBranch() || (Asks && !IsDead)});
    } else if (Name.starts_with("elif") && !Open.empty()) {
      Open.back().IsSwitched |= Asks && !Open.back().IsDead;
    } else if (Name == "endif" && !Open.empty()) {
      const bool WasSwitched = Open.pop_back_val().IsSwitched;
      if (WasSwitched && !inSwitchedBranch())
        endDeclaration();
    } else if ((Name == "define" || Name == "undef") && Line.size() > 2) {
      if (inSwitchedBranch() || (Asks && !isIn(Skipped, Line.front())))
        Macros.insert(wordOf(Line[2]));
    } else if (Name == "include" && Line.size() > 2) {
      Reaches |= inSwitchedBranch() && Line[2].isNot(tok::less);
    }
  }

  /// Code that is skipped has no syntax tree, so its words must tell.
  void readCode(const Token &Next) {
    if (!inSwitchedBranch()) {
      Reaches |=
          isSwitched(Next) && !isIn(Skipped, Next) && !isIn(Device.Found, Next);
      return;
    }
    if (!Pending.HasCode && isIn(Device.Found, Next))
      return;
    Pending.HasCode |= Next.isNot(tok::semi);
    if (Pending.Depth == 0) {
      Pending.OnDevice |=
          wordOf(Next) == "__device__" || wordOf(Next) == "__global__";
      Pending.OnHost |= wordOf(Next) == "__host__";
    }
    Pending.Depth += Next.is(tok::l_brace) - Next.is(tok::r_brace);
    if (Pending.Depth <= 0 && Next.isOneOf(tok::semi, tok::r_brace))
      endDeclaration();
  }

  void endDeclaration() {
    Reaches |= Pending.HasCode && (!Pending.OnDevice || Pending.OnHost);
    Pending = {};
  }

  struct Conditional {
    /// Every pass skips the whole of it.
    bool IsDead;
    bool IsSwitched;
  };
  struct Declaration {
    bool HasCode = false, OnDevice = false, OnHost = false;
    int Depth = 0;
  };

  ASTContext &Context;
  const SourceManager &Sources;
  DeviceFunctions Device;
  Regions Skipped;
  llvm::StringSet<> Macros;
  FileID File;
  SmallVector<Conditional> Open;
  Declaration Pending;
  bool Reaches = false;
};

} // namespace

bool hostCodeMayDiffer(const ParsedUnit &Parsed) {
  const SourceManager &Sources = Parsed.context().getSourceManager();
  const std::vector<FileID> Files = Parsed.userFiles();
  return llvm::any_of(Files,
                      [&](FileID File) {
                        return Sources.getBufferData(File).contains(
                            "__CUDA_ARCH_");
                      }) &&
         SwitchFinder(Parsed).reachesHostCode(Files);
}

} // namespace cudatidy
