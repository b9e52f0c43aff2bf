#include "analysis/trace/machine/Program.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/trace/machine/Types.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace cudatidy {

StringRef calledName(const FunctionDecl &Function) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    return nameOf(*Constructor->getParent());
  return nameOf(Function);
}

Program::Program(Assumptions TheirAssumptions, TensorTypes TheirTensors,
                 Links TheirLinks)
    : Assumed(std::move(TheirAssumptions)), Tensors(std::move(TheirTensors)),
      Given(std::move(TheirLinks)) {
  for (const LinkedName &Each :
       llvm::concat<const LinkedName>(Given.Watched, Given.Asked))
    LinkedSymbols += Each.Symbol;
  for (const std::string &Each :
       llvm::concat<const std::string>(Given.Closed, Given.Opened))
    LinkedSymbols += Each;
  for (const LaunchSummary &Each : Given.Calls)
    LinkedSymbols += Each.Kernel;
  for (const FunctionSummary &Each : Given.Summaries)
    LinkedSymbols += Each.Function;
}

ArrayRef<const Assumption *> Program::assumedOf(const NamedDecl &Named) {
  if (Assumed.named().empty())
    return {};
  auto [Known, IsNew] = AssumedOf.try_emplace(&Named);
  if (IsNew && !nameOf(Named).empty()) {
    const std::string Name = scopedName(Named);
    for (const Assumption &Each : Assumed.named())
      if (Each.Name.matches(Name))
        Known->second.push_back(&Each);
  }
  return Known->second;
}

std::optional<TensorRole> Program::roleOf(const NamedDecl &Named) {
  auto [Known, IsNew] = Roles.try_emplace(&Named);
  if (IsNew)
    Known->second = Tensors.roleOf(scopedName(Named));
  return Known->second;
}

StringRef Program::symbolOf(const FunctionDecl &Function) {
  if (LinkedSymbols.empty())
    return {};
  auto [Known, IsNew] = Symbols.try_emplace(Function.getCanonicalDecl());
  // A mangled name holds the plain one.
  if (IsNew && !calledName(Function).empty() &&
      !Function.isDependentContext() &&
      StringRef(LinkedSymbols).contains(calledName(Function)) &&
      !isLibrary(Function) && Function.isExternallyVisible())
    Known->second = mangledName(Function);
  return Known->second;
}

const LinkedName *Program::watched(const FunctionDecl &Function) {
  const StringRef Symbol = symbolOf(Function);
  for (const LinkedName &Each : Given.Watched)
    if (Each.Symbol == Symbol && !Symbol.empty())
      return &Each;
  return nullptr;
}

const FunctionSummary *Program::summaryOf(const FunctionDecl &Function) {
  const StringRef Symbol = symbolOf(Function);
  for (const FunctionSummary &Each : Given.Summaries)
    if (Each.Function == Symbol && !Symbol.empty())
      return &Each;
  return nullptr;
}

} // namespace cudatidy
