#include "tool/lint/ParsedUnit.h"

#include "tool/compile/ClangCommand.h"
#include "tool/compile/EndOfFileChecks.h"
#include "tool/compile/NvccCompatibility.h"
#include "tool/compile/NvccIdentity.h"
#include "tool/lint/DefaultInstances.h"
#include "tool/lint/ResumableParse.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/Stack.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Scope.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"
#include <malloc.h>

using namespace clang;
using llvm::Error;
using llvm::Expected;

namespace cudatidy {
namespace {

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(std::vector<ParseError> &Errors,
                          std::function<void(const Diagnostic &)> Watch = {})
      : Errors(Errors), Watch(std::move(Watch)) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level != DiagnosticsEngine::Note)
      InError = Level >= DiagnosticsEngine::Error && !isHarmless(Info.getID());
    if (!InError || (Level == DiagnosticsEngine::Note && Errors.empty()))
      return;
    if (Level != DiagnosticsEngine::Note) {
      if (Watch)
        Watch(Info);
      SmallString<128> Message;
      Info.FormatDiagnostic(Message);
      Errors.push_back({std::string(Message),
                        {},
                        Info.getID(),
                        Level == DiagnosticsEngine::Fatal});
    }
    Errors.back().Places.push_back(Info.getLocation());
  }

private:
  std::vector<ParseError> &Errors;
  std::function<void(const Diagnostic &)> Watch;
  bool InError = false;
};

/// A missing header would otherwise be fatal, and end all instantiation.
class MissingHeaderSkipper : public PPCallbacks {
public:
  MissingHeaderSkipper(Preprocessor &Reader, std::vector<std::string> &Missing)
      : Reader(Reader), Missing(Missing) {}

  bool FileNotFound(StringRef Name) override {
    if (!llvm::is_contained(Missing, Name))
      Missing.push_back(Name.str());
    if (std::string StandIn = standInFor(Name); !StandIn.empty())
      include(StandIn);
    return true;
  }

private:
  void include(StringRef Path) {
    OptionalFileEntryRef File =
        Reader.getFileManager().getOptionalFileRef(Path);
    auto *Includer = static_cast<Lexer *>(Reader.getCurrentLexer());
    if (!File || !Includer || !Included.insert(Path).second)
      return;
    SourceLocation Here = Includer->getSourceLocation().getLocWithOffset(-1);
    Reader.EnterSourceFile(
        Reader.getSourceManager().createFileID(*File, Here, SrcMgr::C_System),
        /*Dir=*/nullptr, Here);
  }

  Preprocessor &Reader;
  std::vector<std::string> &Missing;
  llvm::StringSet<> Included;
};

class SkipCollector : public PPCallbacks {
public:
  SkipCollector(const SourceManager &Sources, std::vector<SourceRange> &Skipped)
      : Sources(Sources), Skipped(Skipped) {}

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (!Sources.isInSystemHeader(Range.getBegin()))
      Skipped.push_back(Range);
  }

private:
  const SourceManager &Sources;
  std::vector<SourceRange> &Skipped;
};

/// Skips the bodies of functions in system headers.
struct BodySkipper : ASTConsumer {
  bool shouldSkipFunctionBody(Decl *Declared) override {
    return maySkipBody(*Declared);
  }
};

class ParseAction : public ASTFrontendAction {
public:
  explicit ParseAction(ClassNames Trivial) : Trivial(std::move(Trivial)) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(std::make_unique<BodySkipper>());
    Consumers.push_back(treatAsTrivial(Trivial));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  ClassNames Trivial;
};

/// Precompiles system headers, without bodies, into memory.
class PrecompileAction : public ASTFrontendAction {
public:
  explicit PrecompileAction(std::shared_ptr<PCHBuffer> Output)
      : Output(std::move(Output)) {}

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Compiler.getLangOpts().CompilingPCH = true;
    // Once here, rather than again in each file.
    Compiler.getLangOpts().PCHInstantiateTemplates = true;
    // Its main file goes inside it, since that is on no disk.
    SourceManager &Sources = Compiler.getSourceManager();
    Sources.setFileIsTransient(
        *Sources.getFileEntryRefForID(Sources.getMainFileID()));
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(std::make_unique<BodySkipper>());
    Consumers.push_back(dropSystemEndOfFileChecks());
    Consumers.push_back(std::make_unique<PCHGenerator>(
        Compiler.getPreprocessor(), Compiler.getModuleCache(), "",
        /*isysroot=*/"", Output, Compiler.getCodeGenOpts(),
        ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  std::shared_ptr<PCHBuffer> Output;
};

std::string precompiledHeaderPath() {
  return joinPath(ShimRoot, "precompiled.pch");
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withShims(IntrusiveRefCntPtr<SourceFiles> Disk, const FileTexts &Shims,
          StringRef Precompiled) {
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto &[Path, Text] : Shims)
    Memory->addFile(Path, 0, llvm::MemoryBuffer::getMemBufferCopy(Text, Path));
  Memory->addFileNoOwn(precompiledHeaderPath(), 0,
                       {Precompiled, "precompiled"});
  auto Both =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(Disk));
  Both->pushOverlay(Memory);
  return Both;
}

Expected<std::shared_ptr<CompilerInvocation>>
makeInvocation(const ClangCommand &Command, const std::string &File,
               const IntrusiveRefCntPtr<llvm::vfs::FileSystem> &Files) {
  std::vector<const char *> Arguments;
  for (const std::string &Argument :
       llvm::concat<const std::string>(Command.Platform, Command.Project))
    Arguments.push_back(Argument.c_str());
  Arguments.push_back(File.empty() ? "-" : File.c_str());

  std::vector<ParseError> Errors;
  DiagnosticOptions Options;
  CreateInvocationOptions How;
  How.VFS = Files;
  How.Diags = CompilerInstance::createDiagnostics(*Files, Options,
                                                  new ErrorCollector(Errors));
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(Arguments, How);
  if (!Invocation || !Errors.empty())
    return llvm::createStringError(
        "Clang refuses its flags: " +
        (Errors.empty() ? "no job" : Errors.front().Message));
  if (FrontendInputFile &Input = Invocation->getFrontendOpts().Inputs.front();
      File.empty())
    Input = FrontendInputFile(ResumableParse::placeholder(), Input.getKind());
  Invocation->getFrontendOpts().SkipFunctionBodies = true;
  Invocation->getFrontendOpts().DisableFree = false;
  return Invocation;
}

Error checkSource(const std::string &File) {
  llvm::sys::fs::file_status Status;
  if (std::error_code Failure = llvm::sys::fs::status(File, Status))
    return llvm::errorCodeToError(Failure);
  if (!llvm::sys::fs::is_regular_file(Status))
    return llvm::createStringError("it is not a regular file");
  if (Status.getSize() > MaxSourceBytes)
    return llvm::createStringError(llvm::formatv(
        "it is larger than the limit of {0} MiB", MaxSourceBytes >> 20));
  Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  // Clang passes over null bytes, and would find nothing in such a file.
  if (StringRef(*Text).count('\0') > Text->size() / 4)
    return llvm::createStringError(
        "it is binary or encoded as UTF-16; save it as UTF-8");
  return Error::success();
}

/// Walking the whole unit would load every declaration of the precompiled
/// header.
void limitTraversal(ASTContext &Context) {
  std::vector<Decl *> Own;
  for (Decl *Top : Context.getTranslationUnitDecl()->noload_decls()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Top);
    if (Top->getLocation().isValid() && !(Class && Class->isLambda()) &&
        !Context.getSourceManager().isInSystemHeader(Top->getLocation()))
      Own.push_back(Top);
  }
  Context.setTraversalScope(Own);
}

} // namespace

ParsedUnit::ParsedUnit() = default;

ParsedUnit::~ParsedUnit() {
  Paused.reset();
  if (Action && !Action->getCurrentInput().isEmpty())
    Action->EndSourceFile();
}

ASTContext &ParsedUnit::context() const { return Compiler->getASTContext(); }

Error ParsedUnit::begin(const ClangCommand &Command, const std::string &File,
                        const FileTexts &Replaced, StringRef Precompiled) {
  noteBottomOfStack();
  Files = llvm::makeIntrusiveRefCnt<SourceFiles>(Replaced);
  auto Visible = withShims(Files, Command.Shims, Precompiled);
  auto Invocation = makeInvocation(Command, File, Visible);
  if (!Invocation)
    return Invocation.takeError();
  if (!Precompiled.empty()) {
    PreprocessorOptions &Options = (*Invocation)->getPreprocessorOpts();
    Options.ImplicitPCHInclude = precompiledHeaderPath();
    // The cache has checked its inputs, and a project's flags are meant to
    // differ from those that it was built with.
    Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::All;
  }

  Compiler = std::make_unique<CompilerInstance>(*Invocation);
  Compiler->setVirtualFileSystem(Visible);
  Compiler->createDiagnostics(
      new ErrorCollector(Errors, [this](const Diagnostic &Info) {
        if (Info.getID() == diag::err_shared_var_init)
          addClassOfVariable(Compiler->getSema(), Info.getLocation(),
                             RefusedShared);
        addTemplateName(Info, Compiler->getLangOpts(), LackKeyword);
      }));
  if (!Compiler->createTarget() ||
      !Action->BeginSourceFile(*Compiler,
                               Compiler->getFrontendOpts().Inputs.front()))
    return llvm::createStringError(Errors.empty() ? "Clang cannot open it"
                                                  : Errors.front().Message);
  Preprocessor &Reader = Compiler->getPreprocessor();
  Reader.addPPCallbacks(
      std::make_unique<MissingHeaderSkipper>(Reader, Missing));
  Reader.addPPCallbacks(
      std::make_unique<SkipCollector>(Reader.getSourceManager(), Skipped));
  acceptBracedShapes(Reader, supplyTemplateKeywords(Reader, LackKeyword));
  if (!Compiler->getLangOpts().CompilingPCH)
    showNvccToUserCode(Reader);
  return Error::success();
}

Error ParsedUnit::run(const ClangCommand &Command, const std::string &File,
                      const FileTexts &Replaced, StringRef Precompiled) {
  if (Error Failure = begin(Command, File, Replaced, Precompiled))
    return Failure;
  return Action->Execute();
}

std::unique_ptr<ParsedUnit> ParsedUnit::open(const IncludePrefix &Headers,
                                             const CompileFlags &Flags,
                                             const Toolkit &Cuda,
                                             const FileTexts &Replaced,
                                             StringRef Precompiled) {
  ClangCommand Command = translate(Flags, Cuda);
  std::string List = joinPath(ShimRoot, "opening/list");
  std::string &Text = Command.Shims[List];
  for (const std::string &Header : Headers)
    Text += "#include " + Header + "\n";
  Command.Project.insert(Command.Project.end(), {"-include", List});

  std::unique_ptr<ParsedUnit> Parsed(new ParsedUnit);
  Parsed->Action = std::make_unique<ParseAction>(ClassNames());
  if (llvm::errorToBool(Parsed->begin(Command, "", Replaced, Precompiled)))
    return nullptr;
  Parsed->Paused = std::make_unique<ResumableParse>(*Parsed->Compiler, List);
  return Parsed->Paused->parseOpening() ? std::move(Parsed) : nullptr;
}

/// An error must not be reported in a file that an ordinary parse lacks.
bool ParsedUnit::resume(const std::string &File) {
  return Paused->parseRest(File) &&
         llvm::none_of(Errors, [&](const ParseError &Each) {
           return Each.IsFatal || Paused->isInPlaceholder(Each.Places.front());
         });
}

/// A precompiled header has headers that the file may not include, or only
/// after a macro. When a header is missing there are errors anyway, but no
/// clashes of names.
bool ParsedUnit::precompiledMayBeAtFault() const {
  return llvm::any_of(Errors, [&](const ParseError &Each) {
    return Missing.empty() ||
           llvm::is_contained(
               ArrayRef<unsigned>{diag::err_ambiguous_reference,
                                  diag::err_ovl_ambiguous_call,
                                  diag::err_redefinition,
                                  diag::err_redefinition_different_kind,
                                  diag::err_redefinition_different_typedef},
               Each.Id);
  });
}

std::vector<FileID> ParsedUnit::userFiles() const {
  const SourceManager &Sources = context().getSourceManager();
  std::vector<FileID> Found;
  llvm::DenseSet<const SrcMgr::ContentCache *> Seen;
  for (unsigned I = 0; I < Sources.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
    if (!Entry.isFile() ||
        SrcMgr::isSystem(Entry.getFile().getFileCharacteristic()))
      continue;
    const auto Read = Files->inputs().find(Entry.getFile().getName().str());
    if (Read != Files->inputs().end() && !Read->second.empty() &&
        Seen.insert(&Entry.getFile().getContentCache()).second)
      Found.push_back(Sources.getFileID(
          SourceLocation::getFromRawEncoding(Entry.getOffset())));
  }
  return Found;
}

bool ParsedUnit::asksForCompiler() const {
  return llvm::any_of(userFiles(), [&](FileID File) {
    return cudatidy::asksForCompiler(
        context().getSourceManager().getBufferData(File));
  });
}

/// The compiler never sees these instances, so their errors are not the file's.
void ParsedUnit::instantiateUnusedKernels(const Unit &Source) {
  limitTraversal(context());
  if (!Compiler->hasSema())
    return;
  const size_t OwnErrors = Errors.size();
  // The parser has taken its scope away, in which builtins are declared.
  Scope Outermost(nullptr, Scope::DeclScope, Compiler->getDiagnostics());
  Outermost.setEntity(context().getTranslationUnitDecl());
  const llvm::SaveAndRestore InScope(Compiler->getSema().TUScope, &Outermost);
  instantiateDefaultKernels(Compiler->getSema());
  if (!Source.Guessed.empty())
    Guessed = instantiateByGuess(Compiler->getSema(), Source.Guessed);
  Errors.resize(OwnErrors);
}

/// Assertions are kept under `NDEBUG`, and may use what it takes away.
void ParsedUnit::dropErrorsInAssertions() {
  const SourceManager &Sources = context().getSourceManager();
  llvm::erase_if(Errors, [&](const ParseError &Each) {
    for (SourceLocation Place = Each.Places.front(); Place.isMacroID();
         Place = Sources.getImmediateExpansionRange(Place).getBegin())
      if (!Sources.isMacroArgExpansion(Place) &&
          Lexer::getImmediateMacroName(Place, Sources,
                                       context().getLangOpts()) == "assert")
        return true;
    return false;
  });
}

Expected<std::unique_ptr<ParsedUnit>>
ParsedUnit::parse(const Unit &Source, const Toolkit &Cuda,
                  const FileTexts &Replaced, StringRef Precompiled,
                  std::unique_ptr<ParsedUnit> Opened) {
  if (Error Failure = checkSource(Source.File))
    return Failure;
  auto First =
      parseAsGiven(Source, Cuda, Replaced, Precompiled, std::move(Opened));
  if (!First)
    return First;
  std::unique_ptr<ParsedUnit> Parsed = std::move(*First);

  // What is written for nvcc alone must not cost the rest of the file.
  Unit Changed = Source;
  if (!Source.Flags.IsClang && !Parsed->Errors.empty() &&
      Parsed->asksForCompiler()) {
    Changed.Flags.IsClang = true;
    auto Other = llvm::expectedToOptional(
        parseAsGiven(Changed, Cuda, Replaced, Precompiled, nullptr));
    Changed.Flags.IsClang =
        Other && (*Other)->Errors.size() < Parsed->Errors.size();
    if (Changed.Flags.IsClang) {
      (*Other)->Shortfalls.push_back(
          "it is read without __NVCC__, with which it does not parse: " +
          Parsed->Errors.front().Message);
      (*Other)->Files->addInputs(Parsed->Files->inputs());
      Parsed = std::move(*Other);
    }
  }

  std::vector<std::string> Borrowed;
  for (const SystemKernel &Used : Parsed->InSystemHeaders) {
    auto Holds = [&](const std::string &Folder) {
      return isWithin(Used.File, realPath(Folder));
    };
    std::vector<std::string> &System = Changed.Flags.SystemIncludes;
    if (const auto Folder = llvm::find_if(System, Holds);
        Folder != System.end()) {
      Borrowed.push_back(realPath(*Folder));
      Changed.Flags.Includes.push_back(*Folder);
      System.erase(Folder);
    }
  }
  if (!Borrowed.empty()) {
    std::vector<std::string> Shortfalls = std::move(Parsed->Shortfalls);
    if (Error Failure =
            parseAsGiven(Changed, Cuda, Replaced, Precompiled, nullptr)
                .moveInto(Parsed))
      return Failure;
    Parsed->Borrowed = std::move(Borrowed);
    Parsed->Shortfalls = std::move(Shortfalls);
  }
  return Parsed;
}

Expected<std::unique_ptr<ParsedUnit>>
ParsedUnit::parseAsGiven(const Unit &Source, const Toolkit &Cuda,
                         const FileTexts &Replaced, StringRef Precompiled,
                         std::unique_ptr<ParsedUnit> Opened) {
  std::unique_ptr<ParsedUnit> Parsed;
  TemplateNames Keywords;
  for (ClassNames Trivial;;) {
    Parsed = std::exchange(Opened, nullptr);
    bool Resumed = Parsed && Parsed->resume(Source.File);
    if (!Resumed) {
      Parsed.reset(new ParsedUnit);
      Parsed->Action = std::make_unique<ParseAction>(Trivial);
      Parsed->LackKeyword = Keywords;
    }
    Error Failure = Resumed ? Error::success()
                            : Parsed->run(translate(Source.Flags, Cuda),
                                          Source.File, Replaced, Precompiled);
    if (Failure && Precompiled.empty())
      return Failure;
    if (!Failure && Source.Flags.defines("NDEBUG"))
      Parsed->dropErrorsInAssertions();
    size_t Known = Trivial.size();
    Trivial.merge(Parsed->RefusedShared);
    if (llvm::errorToBool(std::move(Failure)) || Trivial.size() != Known ||
        (!Precompiled.empty() &&
         Parsed->LackKeyword.size() == Keywords.size() &&
         Parsed->precompiledMayBeAtFault())) {
      Precompiled = "";
      continue;
    }
    Parsed->instantiateUnusedKernels(Source);
    if (Keywords == Parsed->LackKeyword)
      break;
    Keywords = Parsed->LackKeyword;
  }
  Parsed->InSystemHeaders = findSystemKernels(Parsed->context(), Cuda);
  return Parsed;
}

std::string ParsedUnit::buildPrecompiledHeader(const CompileFlags &Flags,
                                               const Toolkit &Cuda,
                                               StringRef Includes) {
  auto Output = std::make_shared<PCHBuffer>();
  std::unique_ptr<ParsedUnit> Parsed(new ParsedUnit);
  Parsed->Action = std::make_unique<PrecompileAction>(Output);
  std::string File = joinPath(ShimRoot, "precompiled.cu");
  ClangCommand Command = translate(Flags, Cuda);
  Command.Project.clear();
  Command.Shims[File] = Includes;
  bool Failed = llvm::errorToBool(Parsed->run(Command, File, {}, ""));
  Failed |= !Output->IsComplete || !Parsed->Missing.empty();
  Dependencies Inputs = Parsed->Files->inputs();
  // The AST and a copy of the output would together be a run's peak of memory.
  Parsed.reset();
  ::malloc_trim(0);
  return CacheEntry::pack(
      Inputs, Failed ? StringRef()
                     : StringRef(Output->Data.data(), Output->Data.size()));
}

} // namespace cudatidy
