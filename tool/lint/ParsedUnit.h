#ifndef CUDA_TIDY_TOOL_LINT_PARSEDUNIT_H
#define CUDA_TIDY_TOOL_LINT_PARSEDUNIT_H

#include "tool/compile/TemplateKeywords.h"
#include "tool/compile/Toolkit.h"
#include "tool/lint/GuessedInstances.h"
#include "tool/lint/IncludePrefixes.h"
#include "tool/lint/SharedObjects.h"
#include "tool/lint/SourceFiles.h"
#include "tool/lint/SystemKernels.h"
#include "tool/project/Unit.h"
#include "clang/Basic/SourceLocation.h"
#include <memory>

namespace clang {
class ASTContext;
class CompilerInstance;
class FrontendAction;
} // namespace clang

namespace cudatidy {

struct ClangCommand;
class ResumableParse;

struct ParseError {
  std::string Message;
  /// Where it is, and then the places that its notes name.
  std::vector<clang::SourceLocation> Places;
  unsigned Id = 0;
  /// Clang gave up on the rest of the file.
  bool IsFatal = false;
};

/// The AST of one unit, with all that went wrong in making it.
class ParsedUnit {
public:
  /// With a \p Precompiled from buildPrecompiledHeader(), or going on from \p
  /// Opened, the result is the same, but sooner.
  static llvm::Expected<std::unique_ptr<ParsedUnit>>
  parse(const Unit &Source, const Toolkit &Cuda, const FileTexts &Replaced,
        llvm::StringRef Precompiled,
        std::unique_ptr<ParsedUnit> Opened = nullptr);

  /// Parses \p Headers, for parse() with the same arguments. Null if no file
  /// could go on from them.
  static std::unique_ptr<ParsedUnit> open(const IncludePrefix &Headers,
                                          const CompileFlags &Flags,
                                          const Toolkit &Cuda,
                                          const FileTexts &Replaced,
                                          llvm::StringRef Precompiled);

  /// Precompiles what Clang forces on every file and then \p Includes, for the
  /// units whose ClangCommand::Platform is that of \p Flags. Gives a packed
  /// CacheEntry, whose value is empty if the headers have errors.
  static std::string buildPrecompiledHeader(const CompileFlags &Flags,
                                            const Toolkit &Cuda,
                                            llvm::StringRef Includes);

  ~ParsedUnit();

  /// Its traversal scope is the code outside system headers.
  clang::ASTContext &context() const;
  SourceFiles &files() const { return *Files; }
  const std::vector<ParseError> &errors() const { return Errors; }
  /// As they are spelled.
  const std::vector<std::string> &missingHeaders() const { return Missing; }

  /// What `#if` and its like leave out of the user's files, from the directive.
  const std::vector<clang::SourceRange> &skippedRanges() const {
    return Skipped;
  }

  /// The files that it has read, outside system headers.
  std::vector<clang::FileID> userFiles() const;
  /// The `-isystem` folders that were read as the user's, since a kernel in
  /// them is launched.
  const std::vector<std::string> &borrowedFolders() const { return Borrowed; }
  /// Those that are still in system headers, where no body is parsed.
  const std::vector<SystemKernel> &systemKernels() const {
    return InSystemHeaders;
  }
  /// How the parse had to differ from nvcc's.
  const std::vector<std::string> &shortfalls() const { return Shortfalls; }

  /// For Unit::Guessed.
  const std::vector<GuessedInstance> &guessedInstances() const {
    return Guessed;
  }
  bool resumedFromPrefix() const { return Paused != nullptr; }

private:
  ParsedUnit();
  static llvm::Expected<std::unique_ptr<ParsedUnit>>
  parseAsGiven(const Unit &Source, const Toolkit &Cuda,
               const FileTexts &Replaced, llvm::StringRef Precompiled,
               std::unique_ptr<ParsedUnit> Opened);
  bool asksForCompiler() const;
  void dropErrorsInAssertions();
  void instantiateUnusedKernels(const Unit &Source);
  /// With no \p File, the main file is ResumableParse::placeholder().
  llvm::Error begin(const ClangCommand &Command, const std::string &File,
                    const FileTexts &Replaced, llvm::StringRef Precompiled);
  llvm::Error run(const ClangCommand &Command, const std::string &File,
                  const FileTexts &Replaced, llvm::StringRef Precompiled);
  bool resume(const std::string &File);
  bool precompiledMayBeAtFault() const;

  llvm::IntrusiveRefCntPtr<SourceFiles> Files;
  std::vector<ParseError> Errors;
  std::vector<std::string> Missing;
  std::vector<clang::SourceRange> Skipped;
  std::vector<std::string> Borrowed;
  std::vector<SystemKernel> InSystemHeaders;
  std::vector<std::string> Shortfalls;
  std::vector<GuessedInstance> Guessed;
  ClassNames RefusedShared;
  /// Those that this parse was given, and then also those that it found.
  TemplateNames LackKeyword;
  std::unique_ptr<clang::CompilerInstance> Compiler;
  std::unique_ptr<clang::FrontendAction> Action;
  std::unique_ptr<ResumableParse> Paused;
};

} // namespace cudatidy

#endif
