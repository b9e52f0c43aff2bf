#include "analysis/model/TensorTypes.h"

#include "llvm/ADT/StringExtras.h"

namespace cudatidy {

static constexpr llvm::StringLiteral PyTorchEntries =
#include "analysis/model/PyTorch.inc"
    ;

/// In the order of TensorRole.
static constexpr llvm::StringLiteral RoleNames[] = {
    "handle",  "list",           "data",   "rank",     "size",
    "sizes",   "sizes-reversed", "stride", "strides",  "strides-reversed",
    "count",   "is-contiguous",  "new",    "new-like", "contiguous",
    "convert", "reshape",        "view",   "narrow",   "slice",
    "select",  "transpose",      "self",   "log",      "opaque"};
static_assert(std::size(RoleNames) ==
              static_cast<size_t>(TensorRole::Opaque) + 1);

llvm::Expected<TensorTypes> TensorTypes::parse(llvm::StringRef List) {
  TensorTypes Read;
  for (const llvm::StringRef Entry : llvm::concat<llvm::StringRef>(
           entriesOf(List), entriesOf(PyTorchEntries))) {
    const auto [Name, Role] = Entry.rsplit('=');
    const auto *Known = llvm::find(RoleNames, Role.trim());
    if (Known == std::end(RoleNames))
      return llvm::createStringError(
          "'" + Entry + "' is not NAME = ROLE, with a role out of " +
          llvm::join(llvm::ArrayRef(RoleNames), ", "));
    llvm::Expected<NamePattern> Pattern = NamePattern::parse(Name);
    if (!Pattern)
      return Pattern.takeError();
    Read.Entries.emplace_back(std::move(*Pattern),
                              static_cast<TensorRole>(Known - RoleNames));
  }
  return Read;
}

const TensorTypes &TensorTypes::builtIn() {
  static const TensorTypes Types = llvm::cantFail(parse(""));
  return Types;
}

std::optional<TensorRole> TensorTypes::roleOf(llvm::StringRef Qualified) const {
  for (const auto &[Name, Role] : Entries)
    if (Name.matches(Qualified))
      return Role;
  return std::nullopt;
}

} // namespace cudatidy
