#include "analysis/model/AlignedSources.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

namespace cudatidy {

/// What the CUDA runtime's own allocators guarantee.
constexpr unsigned DefaultAlignment = 256;

llvm::Expected<AlignedSources> AlignedSources::parse(llvm::StringRef List) {
  llvm::SmallVector<llvm::StringRef> Items;
  List.split(Items, ';');
  AlignedSources Result;
  for (llvm::StringRef Item : Items) {
    if (Item.trim().empty())
      continue;
    auto [Name, Bytes] = Item.split('=');
    unsigned Alignment = DefaultAlignment;
    if (Item.contains('=') && (Bytes.trim().getAsInteger(10, Alignment) ||
                               !llvm::isPowerOf2_32(Alignment)))
      return llvm::createStringError("the alignment in '" + Item.trim() +
                                     "' is not a power of two");
    Name = Name.trim();
    Name.consume_front("::");
    if (Name.empty() || Name.find_first_of(" ,()") != llvm::StringRef::npos)
      return llvm::createStringError(
          "'" + Item.trim() +
          "' is not NAME or NAME=BYTES; separate entries with ';'");
    Result.Entries.push_back({Name.str(), Alignment});
  }
  return Result;
}

static bool endsWithName(llvm::StringRef Qualified, llvm::StringRef Name) {
  return Qualified.consume_back(Name) &&
         (Qualified.empty() || Qualified.ends_with("::"));
}

unsigned AlignedSources::alignmentOf(llvm::StringRef Name,
                                     bool Resolved) const {
  for (const Entry &Promise : Entries)
    if (endsWithName(Name, Promise.Name) ||
        (!Resolved && endsWithName(Promise.Name, Name)))
      return Promise.Alignment;
  return 0;
}

} // namespace cudatidy
