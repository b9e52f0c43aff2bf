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

/// Parts of files, each with a name that may be empty.
class Regions {
public:
  explicit Regions(const SourceManager &Sources) : Sources(Sources) {}

  void add(SourceRange Range, StringRef Name = {}) {
    const auto [File, Begin] =
        Sources.getDecomposedExpansionLoc(Range.getBegin());
    const auto [Last, End] = Sources.getDecomposedLoc(
        Sources.getExpansionRange(Range.getEnd()).getEnd());
    if (File.isValid() && File == Last)
      ByFile[File].push_back({Begin, End, Name});
  }
  /// The names of those that begin before \p Next, and go on to it.
  SmallVector<StringRef, 2> around(const Token &Next) const {
    const auto [File, Offset] = Sources.getDecomposedLoc(Next.getLocation());
    SmallVector<StringRef, 2> Names;
    if (const auto Found = ByFile.find(File); Found != ByFile.end())
      for (const Part &Each : Found->second)
        if (Each.Begin < Offset && Offset <= Each.End)
          Names.push_back(Each.Name);
    return Names;
  }
  bool contain(const Token &Next) const { return !around(Next).empty(); }

private:
  struct Part {
    unsigned Begin, End;
    StringRef Name;
  };
  const SourceManager &Sources;
  llvm::DenseMap<FileID, std::vector<Part>> ByFile;
};

struct Declarations : DynamicRecursiveASTVisitor {
  explicit Declarations(const SourceManager &Sources)
      : OnDevice(Sources), OnHost(Sources), Others(Sources) {}

  /// Functions of one side alone; and what else a namespace declares.
  Regions OnDevice, OnHost, Others;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitNamedDecl(NamedDecl *Named) override {
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    // Clang makes every constexpr function one of both sides.
    const auto *Host = Named->getAttr<CUDAHostAttr>();
    const auto *Device = Named->getAttr<CUDADeviceAttr>();
    const Decl *Whole = isa<EnumConstantDecl>(Named)
                            ? cast<Decl>(Named->getDeclContext())
                            : Named;
    if (Function &&
        (Named->hasAttr<CUDAGlobalAttr>() ||
         (Device && !Device->isImplicit() && (!Host || Host->isImplicit()))))
      OnDevice.add(Named->getSourceRange());
    else if (Function && !Device)
      OnHost.add(Named->getSourceRange());
    else if (!isa<NamespaceDecl, ParmVarDecl, TemplateDecl>(Named) &&
             !Named->isTemplateParameter() &&
             Whole->getLexicalDeclContext()
                 ->getRedeclContext()
                 ->isFileContext())
      Others.add(Whole->getSourceRange(),
                 Named->getIdentifier() ? Named->getName() : "");
    return true;
  }
};

/// Follows `__CUDA_ARCH__` through conditions, macros and declarations. What it
/// reaches is *switched*.
class SwitchFinder {
public:
  explicit SwitchFinder(const ParsedUnit &Parsed)
      : Context(Parsed.context()), Sources(Context.getSourceManager()),
        Parts(Sources), Skipped(Sources) {
    Parts.TraverseAST(Context);
    for (const SourceRange Range : Parsed.skippedRanges())
      Skipped.add(Range);
  }

  bool reachesHostCode(ArrayRef<FileID> Files) {
    for (size_t Known = ~size_t{0};
         !Reaches && std::exchange(Known, Names.size()) != Names.size();)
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
           Names.contains(wordOf(Next));
  }
  bool inSwitchedBranch() const {
    return !Open.empty() && Open.back().IsSwitched;
  }

  void scan(FileID File) {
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
      const bool IsDead = !inSwitchedBranch() && Skipped.contain(Line.front());
      Open.push_back({IsDead, inSwitchedBranch() || (Asks && !IsDead)});
    } else if (Name.starts_with("elif") && !Open.empty()) {
      Open.back().IsSwitched |= Asks && !Open.back().IsDead;
    } else if (Name == "endif" && !Open.empty()) {
      const bool WasSwitched = Open.pop_back_val().IsSwitched;
      if (WasSwitched && !inSwitchedBranch())
        Pending = {};
    } else if ((Name == "define" || Name == "undef") && Line.size() > 2) {
      if (inSwitchedBranch() || (Asks && !Skipped.contain(Line.front())))
        Names.insert(wordOf(Line[2]));
    } else if (Name == "include" && Line.size() > 2) {
      Reaches |= inSwitchedBranch() && Line[2].isNot(tok::less);
    }
  }

  void readCode(const Token &Next) {
    if (!inSwitchedBranch() && (!isSwitched(Next) || Skipped.contain(Next)))
      return;
    if (Parts.OnDevice.contain(Next))
      return;
    Reaches |= Parts.OnHost.contain(Next) || Next.is(tok::lesslessless) ||
               wordOf(Next).starts_with("cudaLaunch");
    const SmallVector<StringRef, 2> Owners = Parts.Others.around(Next);
    for (const StringRef Owner : Owners)
      if (!Owner.empty())
        Names.insert(Owner);
    // An operator is used without being named.
    Reaches |=
        !Owners.empty() && llvm::all_of(Owners, std::mem_fn(&StringRef::empty));
    if (Owners.empty() && Skipped.contain(Next))
      readSkipped(Next);
  }

  /// Such code has no syntax tree. A constant or a type in it counts through
  /// its twin in the branch that is taken, but a specialisation may have none.
  void readSkipped(const Token &Next) {
    const StringRef Word = wordOf(Next);
    if (Pending.Depth == 0) {
      Pending.IsForDevice |= Word == "__device__" || Word == "__global__";
      Pending.HasParameters |= Next.is(tok::r_paren);
      Reaches |= Next.is(tok::l_brace) && Pending.HasParameters &&
                 !Pending.IsForDevice;
      if (Next.is(tok::less) && !Pending.IsForDevice &&
          !Pending.LastWord.empty() && Pending.LastWord != "template")
        Names.insert(Pending.LastWord);
    }
    Pending.LastWord = Word;
    Pending.Depth += Next.is(tok::l_brace) - Next.is(tok::r_brace);
    if (Pending.Depth <= 0 && Next.isOneOf(tok::semi, tok::r_brace))
      Pending = {};
  }

  struct Conditional {
    /// Every pass skips the whole of it.
    bool IsDead;
    bool IsSwitched;
  };
  struct Declaration {
    bool IsForDevice = false, HasParameters = false;
    StringRef LastWord;
    int Depth = 0;
  };

  ASTContext &Context;
  const SourceManager &Sources;
  Declarations Parts;
  Regions Skipped;
  /// Of the switched macros and declarations.
  llvm::StringSet<> Names;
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
