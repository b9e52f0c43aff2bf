#include "tool/lint/ResumableParse.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearch.h"
#include <deque>

using namespace clang;

namespace cudatidy {

/// Notes what the include prefix includes. When the main file then includes the
/// same, it makes the preprocessor pass over each header, guarded or not.
class ResumableParse::Replay : public PPCallbacks {
public:
  Replay(Preprocessor &Lexing, StringRef PrefixFile)
      : Lexing(Lexing), PrefixFile(PrefixFile) {}

  void start() {
    Started = true;
    blockNext();
  }
  bool matched() const { return Pending.empty() && !Strayed; }

private:
  struct Header {
    OptionalFileEntryRef File;
    /// As it was found, or as it was written if it is missing.
    std::string Name;
  };

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Written,
                          bool, CharSourceRange, OptionalFileEntryRef File,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    StringRef Name = File ? File->getName() : Written;
    if (!Started) {
      if (Lexing.getSourceManager().getFilename(Hash) == PrefixFile)
        Pending.push_back({File, Name.str()});
      Seen.insert(File ? &File->getFileEntry() : nullptr);
    } else if (!Pending.empty() && Pending.front().Name == Name) {
      if (File)
        Lexing.getHeaderSearchInfo().getFileInfo(*File).isPragmaOnce = WasOnce;
      Pending.pop_front();
      Begun = true;
      blockNext();
    } else if (!Pending.empty()) {
      // A file may lead to the include prefix through headers that it has not
      // read.
      Strayed |= Begun || !File || Seen.contains(&File->getFileEntry());
    }
  }

  void blockNext() {
    if (Pending.empty() || !Pending.front().File)
      return;
    HeaderFileInfo &Info =
        Lexing.getHeaderSearchInfo().getFileInfo(*Pending.front().File);
    WasOnce = Info.isPragmaOnce;
    Info.isPragmaOnce = true;
  }

  Preprocessor &Lexing;
  std::string PrefixFile;
  std::deque<Header> Pending;
  llvm::DenseSet<const FileEntry *> Seen;
  bool Started = false;
  /// The main file has reached the first header of the include prefix.
  bool Begun = false;
  bool Strayed = false;
  bool WasOnce = false;
};

/// The parser looks one token ahead, and must not find the end of the input.
llvm::MemoryBufferRef ResumableParse::placeholder() {
  return {";\n", "placeholder.cu"};
}

static Sema &startSema(CompilerInstance &Compiler) {
  Compiler.createSema(TU_Complete, /*CompletionConsumer=*/nullptr);
  return Compiler.getSema();
}

ResumableParse::ResumableParse(CompilerInstance &Compiler, StringRef PrefixFile)
    : Compiler(Compiler),
      Placeholder(Compiler.getSourceManager().getMainFileID()),
      Reader(Compiler.getPreprocessor(), startSema(Compiler),
             Compiler.getFrontendOpts().SkipFunctionBodies),
      Evaluated(Compiler.getSema(),
                Sema::ExpressionEvaluationContext::PotentiallyEvaluated) {
  auto Owned = std::make_unique<Replay>(Compiler.getPreprocessor(), PrefixFile);
  Includes = Owned.get();
  Compiler.getPreprocessor().addPPCallbacks(std::move(Owned));
}

bool ResumableParse::isInPlaceholder(SourceLocation Location) const {
  return Compiler.getSourceManager().isInFileID(Location, Placeholder);
}

bool ResumableParse::parseDeclaration() {
  Parser::DeclGroupPtrTy Declared;
  auto Imports = Sema::ModuleImportState::NotACXX20Module;
  if (Reader.ParseTopLevelDecl(Declared, Imports))
    return false;
  if (Declared)
    Compiler.getASTConsumer().HandleTopLevelDecl(Declared.get());
  return true;
}

bool ResumableParse::parseOpening() {
  Compiler.getPreprocessor().EnterMainSourceFile();
  if (ExternalASTSource *Precompiled =
          Compiler.getASTContext().getExternalSource())
    Precompiled->StartTranslationUnit(&Compiler.getASTConsumer());
  Reader.Initialize();
  Compiler.getSema().ActOnStartOfTranslationUnit();
  while (!isInPlaceholder(Reader.getCurToken().getLocation()))
    if (!parseDeclaration())
      return false;
  return Reader.getCurToken().is(tok::semi) &&
         Compiler.getPreprocessor().getCurrentLexer();
}

bool ResumableParse::parseRest(StringRef File) {
  Preprocessor &Lexing = Compiler.getPreprocessor();
  SourceManager &Sources = Compiler.getSourceManager();
  OptionalFileEntryRef Main =
      Compiler.getFileManager().getOptionalFileRef(File, /*OpenFile=*/true);
  if (!Main || !Lexing.markIncluded(*Main))
    return false;
  FileID Text = Sources.createFileID(*Main, SourceLocation(), SrcMgr::C_User);
  Sources.setMainFileID(Text);
  Includes->start();
  if (Lexing.EnterSourceFile(Text, /*Dir=*/nullptr, SourceLocation()))
    return false;
  Reader.ConsumeToken();
  while (parseDeclaration()) {
  }
  Compiler.getASTConsumer().HandleTranslationUnit(Compiler.getASTContext());
  // `#pragma GCC system_header` has no effect in an ordinary main file.
  return Includes->matched() &&
         !Sources.isInSystemHeader(Sources.getLocForEndOfFile(Text));
}

} // namespace cudatidy
