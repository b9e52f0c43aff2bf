#include "checks/RepairingCheck.h"

#include "fixits/edit/Helper.h"
#include "clang/Basic/CharInfo.h"

using namespace clang;

template <> struct clang::tidy::OptionEnumMapping<cudatidy::RepairForm> {
  static ArrayRef<std::pair<cudatidy::RepairForm, StringRef>> getEnumMapping() {
    static constexpr std::pair<cudatidy::RepairForm, StringRef> Names[] = {
        {cudatidy::RepairForm::Check, "Check"},
        {cudatidy::RepairForm::Scalar, "Scalar"}};
    return Names;
  }
};

namespace cudatidy {

RepairingCheck::RepairingCheck(StringRef Name, tidy::ClangTidyContext *Context)
    : CudaCheck(Name, Context),
      Repairs{
          Options.getLocalOrGlobal("Repair", RepairForm::Check),
          Options.getLocalOrGlobal("UnsafeFixes", false),
          Context->isCheckEnabled("cuda-unproven-alignment"),
          Options
              .getLocalOrGlobal(HelperNamespaceOption, DefaultHelperNamespace)
              .str()} {
  if (isValidAsciiIdentifier(Repairs.HelperNamespace))
    return;
  configurationDiag("invalid value for option '%0.%1': expected an identifier")
      << Name << HelperNamespaceOption;
  Repairs.HelperNamespace = DefaultHelperNamespace;
}

void RepairingCheck::storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) {
  Options.store(Stored, "Repair", Repairs.Form);
  Options.store(Stored, "UnsafeFixes", Repairs.IsUnsafe);
  Options.store(Stored, HelperNamespaceOption, Repairs.HelperNamespace);
}

} // namespace cudatidy
