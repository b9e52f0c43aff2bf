#include "checks/Wording.h"

#include "analysis/domain/Logic.h"
#include "llvm/ADT/StringExtras.h"

namespace cudatidy {

constexpr size_t MaxListed = 5;
constexpr size_t MaxSpelling = 64;

std::string counted(int64_t Number, llvm::StringRef Noun) {
  return std::to_string(Number) + " " + Noun.str() + (Number == 1 ? "" : "s");
}

std::string listed(llvm::ArrayRef<std::string> Items) {
  if (Items.size() > MaxListed)
    return llvm::join(Items.take_front(MaxListed - 1), ", ") + " and " +
           std::to_string(Items.size() - MaxListed + 1) + " more";
  if (Items.size() < 2)
    return llvm::join(Items, "");
  return llvm::join(Items.drop_back(), ", ") + " and " + Items.back();
}

std::string quoted(Term Base) {
  return !Base || Base.symbol()->Name.empty() ? "the buffer"
                                              : "'" + Base.symbol()->Name + "'";
}

std::string bufferOf(const Occurrence &Where) {
  const Term InKernel = baseOf(Where.Made->Address.Value);
  return quoted(InKernel ? InKernel : Where.Base);
}

std::optional<std::string> spelled(Term Value) {
  if (!Value || findPart(Value, [](Term Part) {
        const Symbol *Alone = Part.symbol();
        return Part.kind() == TermKind::Trips ||
               (Alone &&
                (Alone->Name.empty() || Alone->Kind == SymbolKind::Counter));
      }))
    return std::nullopt;
  std::string Text = Value.str();
  return Text.size() > MaxSpelling ? std::nullopt : std::optional(Text);
}

std::optional<std::string> spelled(const Requirement &Needed) {
  const std::optional<std::string> Value = spelled(Needed.Value);
  if (!Value)
    return std::nullopt;
  return (Needed.Value.symbol() ? *Value : "(" + *Value + ")") + " % " +
         std::to_string(Needed.Modulus);
}

std::string describeKind(const Access &Made) {
  constexpr std::array Kinds = {"load", "store", "atomic", "access"};
  return std::to_string(Made.Alignment) + "-byte " +
         Kinds[static_cast<unsigned>(Made.Kind)];
}

std::string describeAccess(const Occurrence &Where) {
  constexpr std::array Links = {" from ", " to ", " on ", " to "};
  return describeKind(*Where.Made) +
         Links[static_cast<unsigned>(Where.Made->Kind)] + bufferOf(Where);
}

std::string describeChoices(llvm::ArrayRef<std::pair<Term, int64_t>> Choices) {
  llvm::SmallVector<std::string, 4> Parts;
  for (const auto &[Chosen, Value] : Choices) {
    const Symbol &Named = *Chosen.symbol();
    if (Named.Kind == SymbolKind::Counter)
      Parts.push_back("loop iteration " + std::to_string(Value));
    else
      Parts.push_back((Named.Name.empty() ? "an input" : Named.Name) + " = " +
                      std::to_string(Value));
  }
  return llvm::join(Parts, ", ");
}

} // namespace cudatidy
