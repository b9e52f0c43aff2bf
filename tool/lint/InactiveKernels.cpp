#include "tool/lint/InactiveKernels.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace clang;

namespace cudatidy {
namespace {

/// The directive on the line of \p Where, without comments and spare blanks.
std::string directiveAt(const Place &Where) {
  StringRef Line = StringRef(Where.LineText).split('#').second;
  SmallVector<StringRef> Words;
  llvm::SplitString(Line.split("//").first.split("/*").first, Words);
  std::string Directive = "#" + llvm::join(Words, " ");
  return Directive == "#else" ? "#else on line " + llvm::utostr(Where.Line)
                              : Directive;
}

/// The name of each kernel that is defined in \p Range.
std::vector<Token> kernelNamesIn(SourceRange Range, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  auto [File, Begin] = Sources.getDecomposedLoc(Range.getBegin());
  unsigned End = Sources.getFileOffset(Range.getEnd());
  StringRef Text = Sources.getBufferData(File);
  if (!Text.slice(Begin, End).contains("__global__"))
    return {};

  Lexer Tokens(Sources.getLocForStartOfFile(File), Context.getLangOpts(),
               Text.begin(), Text.begin() + Begin, Text.end());
  std::vector<Token> Names;
  std::optional<Token> Name;
  bool InHead = false;
  int Depth = 0;
  for (Token Next; !Tokens.LexFromRawLexer(Next) &&
                   Tokens.getCurrentBufferOffset() < End;) {
    Depth += Next.is(tok::l_paren) - Next.is(tok::r_paren);
    StringRef Word =
        Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
    if (Word == "__global__") {
      InHead = true;
      Name.reset();
      Depth = 0;
    } else if (Next.isOneOf(tok::l_brace, tok::semi)) {
      if (std::exchange(InHead, false) && Name && Next.is(tok::l_brace))
        Names.push_back(*Name);
    } else if (Depth == 0 && !Word.empty() && Word != "noexcept") {
      Name = Next;
    }
  }
  return Names;
}

} // namespace

std::vector<KernelStatus> findInactiveKernels(ParsedUnit &Parsed,
                                              Locator &Places) {
  std::vector<KernelStatus> Found;
  for (SourceRange Range : Parsed.skippedRanges()) {
    for (const Token &Name : kernelNamesIn(Range, Parsed.context())) {
      std::string Directive = directiveAt(Places.at(Range.getBegin()));
      Place Where = Places.at(Name.getLocation());
      if (Directive != "#if 0")
        Found.push_back({Name.getRawIdentifier().str(), Where, Where.Offset,
                         Coverage::Inactive, Directive});
    }
  }
  return Found;
}

void dropInactiveTwins(std::vector<KernelStatus> &Kernels) {
  auto KeyOf = [](const KernelStatus &Kernel) {
    return std::pair(Kernel.Where.File,
                     Kernel.Name.substr(Kernel.Name.rfind(':') + 1));
  };
  std::set<std::pair<std::string, std::string>> Active;
  for (const KernelStatus &Kernel : Kernels)
    if (Kernel.Covered != Coverage::Inactive)
      Active.insert(KeyOf(Kernel));
  llvm::erase_if(Kernels, [&](const KernelStatus &Kernel) {
    return Kernel.Covered == Coverage::Inactive &&
           Active.contains(KeyOf(Kernel));
  });
}

} // namespace cudatidy
