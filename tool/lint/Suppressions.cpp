#include "tool/lint/Suppressions.h"

#include "clang-tidy/GlobList.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include <set>

using namespace clang;

namespace cudatidy {

static bool namesOneOf(StringRef List, ArrayRef<std::string> Checks) {
  const tidy::GlobList Globs(List, /*KeepNegativeGlobs=*/false);
  return List.contains("cuda-") && llvm::any_of(Checks, [&](StringRef Name) {
           return Globs.contains(Name);
         });
}

std::vector<Suppression> findSuppressions(const ParsedUnit &Parsed,
                                          Locator &Places,
                                          ArrayRef<std::string> Checks,
                                          ArrayRef<SourceLocation> Silenced) {
  const SourceManager &Sources = Parsed.context().getSourceManager();
  // The comment may stand at any of the macros on the way.
  std::set<std::pair<FileID, unsigned>> Lines;
  auto AddLine = [&](SourceLocation Place) {
    const auto [File, Offset] = Sources.getDecomposedSpellingLoc(Place);
    Lines.emplace(File, Sources.getLineNumber(File, Offset));
  };
  for (SourceLocation Place : Silenced) {
    for (; Place.isMacroID(); Place = Sources.getImmediateMacroCallerLoc(Place))
      AddLine(Place);
    AddLine(Place);
  }

  constexpr llvm::StringLiteral Word = "NOLINT";
  std::vector<Suppression> Found;
  for (const FileID File : Parsed.userFiles()) {
    const StringRef Text = Sources.getBufferData(File);
    for (size_t At = Text.find(Word); At != StringRef::npos;
         At = Text.find(Word, At + 1)) {
      StringRef Rest = Text.substr(At + Word.size());
      const bool IsNext = Rest.consume_front("NEXTLINE");
      const bool Begins = Rest.consume_front("BEGIN");
      const SourceLocation Place = Sources.getComposedLoc(File, At);
      if (!Rest.consume_front("(") ||
          !namesOneOf(Rest.split(')').first, Checks) ||
          llvm::any_of(Parsed.skippedRanges(), [&](SourceRange Range) {
            return Range.getBegin() <= Place && Place <= Range.getEnd();
          }))
        continue;
      const unsigned First = Sources.getLineNumber(File, At) + IsNext;
      const std::string End = ("NOLINTEND(" + Rest.split(')').first).str();
      const unsigned Last =
          Begins ? First + Rest.split(End).first.count('\n') : First;
      Found.push_back({Places.at(Place), Lines.lower_bound({File, First}) !=
                                             Lines.upper_bound({File, Last})});
    }
  }
  return Found;
}

} // namespace cudatidy
