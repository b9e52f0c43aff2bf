#include "tool/project/Variants.h"

#include "tool/compile/ClangCommand.h"
#include "tool/project/Unit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudatidy {

VariantFinder::Questions VariantFinder::questionsIn(StringRef Text) {
  static constexpr StringLiteral Macro = "__CUDA_ARCH__";
  static const Regex OnlyDefined(R"((defined *\(?|ifn?def) *$)");
  static const Regex Opens(R"((if|[(&|]) *$)");
  static const Regex Compares(R"(^ *([<>=!]=?) *([0-9]+) *($|[)&|?]|/[/*]))");
  Questions Found;
  Found.IsOpen = any_of(ArrayRef<StringRef>{"__CUDA_ARCH_FEAT_", "_SPECIFIC__",
                                            "_PTX_ARCH", "NV_PROVIDES_SM_",
                                            "NV_IS_EXACTLY_SM_"},
                        [&](StringRef Word) { return Text.contains(Word); });
  for (size_t At = Text.find(Macro); At != StringRef::npos;
       At = Text.find(Macro, At + 1)) {
    const StringRef Before = Text.slice(Text.rfind('\n', At) + 1, At);
    const StringRef After = Text.substr(At + Macro.size()).split('\n').first;
    if (OnlyDefined.match(Before) || Before.contains("//") ||
        Before.contains("#endif"))
      continue;
    SmallVector<StringRef> Match;
    unsigned Limit = 0;
    if (!Opens.match(Before) || !Compares.match(After.rtrim("\\\r"), &Match) ||
        !to_integer(Match[2], Limit, 10)) {
      Found.IsOpen = true;
      continue;
    }
    if (Match[1] != ">" && Match[1] != "<=")
      Found.Limits.insert(Limit);
    if (Match[1] != "<" && Match[1] != ">=")
      Found.Limits.insert(Limit + 1);
  }
  return Found;
}

std::vector<std::string> VariantFinder::of(const CompileFlags &Flags,
                                           const std::set<std::string> &Files) {
  if (Flags.Architectures.size() < 2)
    return {};
  Questions All = questionsIn(join(Flags.Macros, "\n"));
  for (const std::string &File : Files) {
    auto [Known, IsNew] = ByFile.try_emplace(File);
    if (IsNew)
      Known->second = questionsIn(sourceTextOrEmpty(File));
    All.IsOpen |= Known->second.IsOpen;
    All.Limits.insert(Known->second.Limits.begin(), Known->second.Limits.end());
  }
  auto AnswersOf = [&](const std::string &Architecture) {
    std::string Answers = All.IsOpen ? Architecture : "";
    const unsigned Value = 10 * capabilityOf(Architecture);
    for (const unsigned Limit : All.Limits)
      Answers += Value < Limit ? '<' : '>';
    return Answers;
  };
  std::set<std::string> Seen = {AnswersOf(architectureOf(Flags))};
  std::vector<std::string> Others;
  for (const std::string &Name : Flags.Architectures)
    if (std::string Known = chooseArchitecture(Name);
        Seen.insert(AnswersOf(Known)).second)
      Others.push_back(std::move(Known));
  return Others;
}

} // namespace cudatidy
