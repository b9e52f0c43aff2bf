#include "tool/compile/NvccIdentity.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

/// In the user's code, each means what it does with this prefix: that may be
/// nothing.
constexpr llvm::StringLiteral StandInPrefix = "__cuda_tidy";
constexpr llvm::StringLiteral IdentityMacros[] = {
    "__NVCC__", "__CUDA_ARCH_LIST__", "__clang__", "__CUDA__"};

class IdentitySwitch : public PPCallbacks {
public:
  explicit IdentitySwitch(Preprocessor &Reader) : Reader(Reader) {}

private:
  void FileChanged(SourceLocation Place, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    const SourceManager &Sources = Reader.getSourceManager();
    const bool IsUsers = !SrcMgr::isSystem(Kind) &&
                         Sources.getFileEntryRefForID(Sources.getFileID(Place));
    if (IsUsers == ShowsNvcc || !standInOf(IdentityMacros[0]))
      return;
    ShowsNvcc = IsUsers;
    for (auto [Name, Own] : llvm::zip_equal(IdentityMacros, Clangs)) {
      IdentifierInfo *Macro = Reader.getIdentifierInfo(Name);
      MacroInfo *Present = Reader.getMacroInfo(Macro);
      if (ShowsNvcc)
        Own = Present;
      if (MacroInfo *Wanted = ShowsNvcc ? standInOf(Name) : Own)
        Reader.appendDefMacroDirective(Macro, Wanted, Place);
      else if (Present)
        Reader.appendMacroDirective(Macro,
                                    new (Reader.getPreprocessorAllocator())
                                        UndefMacroDirective(Place));
    }
  }

  MacroInfo *standInOf(StringRef Name) const {
    return Reader.getMacroInfo(
        Reader.getIdentifierInfo((StandInPrefix + Name).str()));
  }

  Preprocessor &Reader;
  bool ShowsNvcc = false;
  std::array<MacroInfo *, std::size(IdentityMacros)> Clangs{};
};

} // namespace

std::string nvccMacros(StringRef ArchitectureList) {
  // The list begins with the oldest. The checks choose their target by it.
  unsigned Oldest = 0;
  llvm::to_integer(ArchitectureList.split(',').first, Oldest);
  return ((Oldest >= 1000 ? "#define __cuda_tidy_from_sm_100\n#define "
                          : "#define ") +
          StandInPrefix + "__NVCC__ 1\n#define " + StandInPrefix +
          "__CUDA_ARCH_LIST__ " + ArchitectureList + "\n")
      .str();
}

void showNvccToUserCode(Preprocessor &Reader) {
  Reader.addPPCallbacks(std::make_unique<IdentitySwitch>(Reader));
}

bool asksForCompiler(StringRef Text) {
  return llvm::any_of(IdentityMacros,
                      [&](StringRef Name) { return Text.contains(Name); });
}

} // namespace cudatidy
