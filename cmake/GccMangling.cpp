// GCC and Clang mangle `std::is_integral_v<T>` in a signature differently.
// Where GCC has built clang-tidy, these lead from Clang's names to GCC's.

#include "clang-tidy/ClangTidyCheck.h"

// clang-format off
#define GET "_ZNK5clang4tidy14ClangTidyCheck11OptionsView3getIbEENSt9enable_ifIX13is_integral_vIT_EESt8optionalIS5_EE4typeEN4llvm9StringRefE"
#define GET_LOCAL_OR_GLOBAL "_ZNK5clang4tidy14ClangTidyCheck11OptionsView16getLocalOrGlobalIbEENSt9enable_ifIX13is_integral_vIT_EESt8optionalIS5_EE4typeEN4llvm9StringRefE"
#define STORE "_ZNK5clang4tidy14ClangTidyCheck11OptionsView5storeIbEENSt9enable_ifIX13is_integral_vIT_EEvE4typeERN4llvm9StringMapINS0_16ClangTidyOptions14ClangTidyValueENS8_15MallocAllocatorEEENS8_9StringRefES5_"
// clang-format on

namespace clang::tidy {

std::optional<bool> gccGet(const void *View, StringRef Name) asm(GET);
std::optional<bool>
gccGetLocalOrGlobal(const void *View, StringRef Name) asm(GET_LOCAL_OR_GLOBAL);
void gccStore(const void *View, ClangTidyOptions::OptionMap &Options,
              StringRef Name, bool Value) asm(STORE);

template <>
std::optional<bool>
ClangTidyCheck::OptionsView::get<bool>(StringRef LocalName) const {
  return gccGet(this, LocalName);
}

template <>
std::optional<bool>
ClangTidyCheck::OptionsView::getLocalOrGlobal<bool>(StringRef LocalName) const {
  return gccGetLocalOrGlobal(this, LocalName);
}

template <>
void ClangTidyCheck::OptionsView::store<bool>(
    ClangTidyOptions::OptionMap &Options, StringRef LocalName,
    bool Value) const {
  gccStore(this, Options, LocalName, Value);
}

} // namespace clang::tidy
