#include "tool/lint/Switches.h"

#include "tool/lint/ParsedUnit.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <set>

using namespace clang;

namespace cudatidy {

static bool isOfAnotherPlatform(StringRef Macro) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Macro, Words, "_");
  return Macro.starts_with("_") || Macro.contains("VERSION") ||
         llvm::any_of(Words, [](StringRef Word) {
           return llvm::is_contained({"HIP", "HIPBLAS", "ROCM", "AMD", "MUSA",
                                      "SYCL", "OPENCL", "WIN32", "WIN64", "MSC",
                                      "APPLE", "ARCH"},
                                     Word);
         });
}

/// The flags that make the condition of \p Directive true, where it asks for
/// macros to be defined or to reach a number.
static std::vector<std::string> flagsFor(StringRef Directive,
                                         ASTContext &Context) {
  static const llvm::Regex Test(
      R"(^[ (]*(defined[ (]*)?([A-Za-z_][A-Za-z_0-9]*)[ )]*((==|>=|>) *([0-9]+))?[ )]*$)");
  Directive =
      Directive.split("//").first.split("/*").first.ltrim("# \t").rtrim();
  if (!Directive.consume_front("ifdef") && !Directive.consume_front("elif") &&
      (Directive.starts_with("ifndef") || !Directive.consume_front("if")))
    return {};
  for (const StringRef Alternative : llvm::split(Directive, "||")) {
    std::vector<std::string> Flags;
    bool IsPossible = true;
    for (const StringRef Part : llvm::split(Alternative, "&&")) {
      SmallVector<StringRef> Match;
      if (!Test.match(Part, &Match) ||
          Context.Idents.get(Match[2]).hadMacroDefinition())
        continue;
      unsigned Value = 1;
      if (!Match[5].getAsInteger(10, Value))
        Value += Match[4] == ">";
      IsPossible &= !isOfAnotherPlatform(Match[2]);
      Flags.push_back("-D" + Match[2].str() +
                      (Match[3].empty() ? "" : "=" + std::to_string(Value)));
    }
    if (IsPossible && !Flags.empty())
      return Flags;
  }
  return {};
}

std::vector<std::string> findSwitches(ParsedUnit &Parsed, Locator &Places,
                                      ArrayRef<KernelStatus> Kernels) {
  std::vector<const KernelStatus *> Inactive;
  // The names in the errors of skipped kernels.
  std::vector<StringRef> Lacking;
  for (const KernelStatus &Kernel : Kernels) {
    if (Kernel.Covered == Coverage::Inactive)
      Inactive.push_back(&Kernel);
    if (Kernel.Covered != Coverage::Skipped)
      continue;
    if (const StringRef Name = StringRef(Kernel.Cause)
                                   .split('\'')
                                   .second.take_while([](char Next) {
                                     return isAsciiIdentifierContinue(Next);
                                   });
        !Name.empty())
      Lacking.push_back(Name);
  }
  if (Inactive.empty() && Lacking.empty())
    return {};
  const SourceManager &Sources = Parsed.context().getSourceManager();
  std::set<std::string> Flags;
  for (const SourceRange Range : Parsed.skippedRanges()) {
    const auto [File, Begin] = Sources.getDecomposedLoc(Range.getBegin());
    const unsigned End = Sources.getFileOffset(Range.getEnd());
    const StringRef Text = Sources.getBufferData(File).slice(Begin, End);
    const Place Start = Places.at(Range.getBegin());
    if (llvm::any_of(Lacking,
                     [&](StringRef Wanted) { return Text.contains(Wanted); }) ||
        llvm::any_of(Inactive, [&](const KernelStatus *Kernel) {
          return Kernel->Where.File == Start.File &&
                 Begin <= Kernel->Where.Offset && Kernel->Where.Offset < End;
        }))
      for (std::string &Flag : flagsFor(Start.LineText, Parsed.context()))
        Flags.insert(std::move(Flag));
  }
  return {Flags.begin(), Flags.end()};
}

} // namespace cudatidy
