// The seams by which cuda-tidy gets into clangd. clangd ships no headers, so
// its functions are declared here. Each has a mangled name, which
// CMakeLists.txt reads from this file and gives to the linker's `--wrap`.
//
// They are private to LLVM 22, and a change there can leave a hook uncalled
// with no link error. test/clangd has a test for each.

#include "tool/clangd/Background.h"
#include "tool/clangd/CheckOptions.h"
#include "tool/clangd/CompileCommands.h"
#include "tool/clangd/EditorCheck.h"
#include "tool/clangd/Hover.h"
#include "tool/clangd/OpenFile.h"
#include "tool/clangd/Transport.h"
#include "tool/compile/NvccCompatibility.h"
#include "tool/support/Files.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/PrecompiledPreamble.h"
#include "clang/Lex/PPCallbacks.h"

static_assert(CLANG_VERSION_MAJOR == 22, "check each hook against this clangd");

using namespace clang;
using llvm::ErrorOr;

// clang-format off
#define IS_FAST_CHECK "_ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE"
#define TIDY_OPTIONS "_ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_"
#define MANGLE_COMMAND "_ZNK5clang6clangd14CommandManglerclERNS_7tooling14CompileCommandEN4llvm9StringRefE"
#define BUILD_PREAMBLE "_ZN5clang19PrecompiledPreamble5BuildERKNS_18CompilerInvocationEPKN4llvm12MemoryBufferENS_14PreambleBoundsENS4_18IntrusiveRefCntPtrINS_17DiagnosticsEngineEEENS9_INS4_3vfs10FileSystemEEESt10shared_ptrINS_22PCHContainerOperationsEEbNS4_9StringRefERNS_17PreambleCallbacksE"
#define NEW_TRANSPORT "_ZN5clang6clangd16newJSONTransportEP8_IO_FILERN4llvm11raw_ostreamEPS4_bNS0_15JSONStreamStyleE"
#define ADD_DRAFT "_ZN5clang6clangd10DraftStore8addDraftB5cxx11EN4llvm9StringRefES3_S3_"
#define REMOVE_DRAFT "_ZN5clang6clangd10DraftStore11removeDraftEN4llvm9StringRefE"
#define GET_HOVER "_ZN5clang6clangd8getHoverERNS0_9ParsedASTENS0_8PositionERKNS_6format11FormatStyleEPKNS0_11SymbolIndexE"
// clang-format on

namespace cudatidy {
namespace {

/// clangd's callbacks, but for the bodies that the analysis needs.
class BodyKeeper : public PreambleCallbacks {
public:
  explicit BodyKeeper(PreambleCallbacks &Stock) : Stock(Stock) {}

private:
  void BeforeExecute(CompilerInstance &Compiler) override {
    Stock.BeforeExecute(Compiler);
  }
  void AfterExecute(CompilerInstance &Compiler) override {
    Stock.AfterExecute(Compiler);
  }
  void AfterPCHEmitted(ASTWriter &Writer) override {
    Stock.AfterPCHEmitted(Writer);
  }
  void HandleTopLevelDecl(DeclGroupRef Group) override {
    Stock.HandleTopLevelDecl(Group);
  }
  std::unique_ptr<PPCallbacks> createPPCallbacks() override {
    return Stock.createPPCallbacks();
  }
  CommentHandler *getCommentHandler() override {
    return Stock.getCommentHandler();
  }
  bool shouldSkipFunctionBody(Decl *Function) override {
    return maySkipBody(*Function) && Stock.shouldSkipFunctionBody(Function);
  }

  PreambleCallbacks &Stock;
};

using TidyProvider =
    llvm::function_ref<void(tidy::ClangTidyOptions &, StringRef)>;

} // namespace

/// Declares \p Stock as clangd's own function, and \p Hook as the one that
/// clangd calls in its place.
#define WRAP(Type, Hook, Stock, Symbol)                                        \
  Type Hook asm("__wrap_" Symbol);                                             \
  Type Stock asm("__real_" Symbol)

using IsFastCheck = std::optional<bool>(StringRef);
WRAP(IsFastCheck, isFastCheck, stockIsFastCheck, IS_FAST_CHECK);

/// clangd drops a check that it has not timed.
std::optional<bool> isFastCheck(StringRef Check) {
  return Check == EditorCheckName ? true : stockIsFastCheck(Check);
}

using TidyOptions = tidy::ClangTidyOptions(TidyProvider, StringRef);
WRAP(TidyOptions, tidyOptions, stockTidyOptions, TIDY_OPTIONS);

/// There is no provider under `--clang-tidy=false`.
tidy::ClangTidyOptions tidyOptions(TidyProvider Provider, StringRef File) {
  tidy::ClangTidyOptions Options = stockTidyOptions(Provider, File);
  if (Provider)
    enableEditorCheck(Options);
  return Options;
}

using MangleCommand = void(const void *, tooling::CompileCommand &, StringRef);
WRAP(MangleCommand, mangleCommand, stockMangleCommand, MANGLE_COMMAND);

/// Every command passes here, whether it is listed, inferred or the fallback,
/// before the edits of a `.clangd` file.
void mangleCommand(const void *Mangler, tooling::CompileCommand &Command,
                   StringRef File) {
  translateCudaCommand(Command, File);
  stockMangleCommand(Mangler, Command, File);
  noteFinalCommand(Command, File);
  // A change of this field makes clangd parse again, but keep its preamble.
  OpenFile::with(realPath(File), [&](const OpenFile &Open) {
    if (Open.Revision > 0)
      Command.Output += std::to_string(Open.Revision);
  });
}

using BuildPreamble = decltype(PrecompiledPreamble::Build);
WRAP(BuildPreamble, buildPreamble, stockBuildPreamble, BUILD_PREAMBLE);

/// clangd skips the bodies of all functions in headers.
ErrorOr<PrecompiledPreamble>
buildPreamble(const CompilerInvocation &Invocation,
              const llvm::MemoryBuffer *MainFile, PreambleBounds Bounds,
              IntrusiveRefCntPtr<DiagnosticsEngine> Diagnostics,
              IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
              std::shared_ptr<PCHContainerOperations> Containers, bool InMemory,
              StringRef StoragePath, PreambleCallbacks &Callbacks) {
  BodyKeeper Keeper(Callbacks);
  return stockBuildPreamble(Invocation, MainFile, Bounds,
                            std::move(Diagnostics), std::move(Files),
                            std::move(Containers), InMemory, StoragePath,
                            Invocation.getLangOpts().CUDA ? Keeper : Callbacks);
}

using NewTransport = std::unique_ptr<clangd::Transport>(std::FILE *,
                                                        raw_ostream &,
                                                        raw_ostream *, bool,
                                                        int);
WRAP(NewTransport, newTransport, stockNewTransport, NEW_TRANSPORT);

std::unique_ptr<clangd::Transport> newTransport(std::FILE *In, raw_ostream &Out,
                                                raw_ostream *Mirror,
                                                bool Pretty, int Style) {
  return relayTo(stockNewTransport(In, Out, Mirror, Pretty, Style));
}

using AddDraft = std::string(void *, StringRef, StringRef, StringRef);
WRAP(AddDraft, addDraft, stockAddDraft, ADD_DRAFT);

/// The whole text passes here after each edit, before it is parsed.
std::string addDraft(void *Store, StringRef Path, StringRef Version,
                     StringRef Text) {
  EditorBuffer Current{.Path = Path.str(), .Text = Text.str()};
  if (int64_t Number = 0; llvm::to_integer(Version, Number, /*Base=*/10))
    Current.Version = Number;
  if (const std::string File = realPath(Path);
      noteBuffer(File, std::move(Current)))
    stopLinting(File);
  return stockAddDraft(Store, Path, Version, Text);
}

using RemoveDraft = void(void *, StringRef);
WRAP(RemoveDraft, removeDraft, stockRemoveDraft, REMOVE_DRAFT);

void removeDraft(void *Store, StringRef Path) {
  const std::string File = realPath(Path);
  forgetBuffer(File);
  stopLinting(File);
  OpenFile::forget(File);
  lintReadersAgain(File);
  stockRemoveDraft(Store, Path);
}

/// Like clangd's result it is made in the caller's memory, so its size does not
/// matter.
struct StockHover {
  std::string First;
};

using GetHover = StockHover(clangd::ParsedAST &, clangd::Position, const void *,
                            const void *);
WRAP(GetHover, getHover, stockGetHover, GET_HOVER);

StockHover getHover(clangd::ParsedAST &Parse, clangd::Position Cursor,
                    const void *Style, const void *Index) {
  addToHover(describeAccessesAt(Parse.getSema(), Cursor));
  return stockGetHover(Parse, Cursor, Style, Index);
}

} // namespace cudatidy
