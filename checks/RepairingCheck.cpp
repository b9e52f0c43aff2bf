#include "checks/RepairingCheck.h"

#include "checks/FixHints.h"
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

bool RepairingCheck::addPrecondition(
    Annotation &About, const Occurrence &Where,
    const std::optional<std::vector<Requirement>> &Required) {
  const std::optional<std::vector<Need>> Needs =
      Required ? spelled(*Required) : std::nullopt;
  if (!Needs || Where.Start->Trace->Entry.Location.isInvalid())
    return false;
  const SourceManager &Sources =
      Where.Kernel->Function->getASTContext().getSourceManager();
  EntryPoint Entry = Where.Start->Trace->Entry;
  Entry.Location = Sources.getFileLoc(Entry.Location);
  auto Known = llvm::find_if(About.Preconditions, [&](const EntryNeeds &Each) {
    return Each.Entry.Location == Entry.Location;
  });
  if (Known == About.Preconditions.end())
    Known = About.Preconditions.insert(Known, {Entry});
  for (const Need &Each : *Needs)
    addNeed(Known->Needs, Each);
  return true;
}

void RepairingCheck::reportAt(SourceLocation Place, const std::string &Message,
                              ArrayRef<const Fault *> Faults, Flaw Kind) {
  std::vector<llvm::Expected<Edits>> Fixes;
  {
    const DiagnosticBuilder Warning = diag(Place, "%0");
    Warning << Message;
    for (const Fault *Each : Faults) {
      const std::vector<FixItHint> Hints =
          hintsOf(Fixes.emplace_back(repair(Each->Where, Kind)));
      if (Each == Faults.front())
        Warning << Hints;
    }
  }
  for (const auto [Each, Fix] : llvm::zip_equal(Faults, Fixes)) {
    NoteChain Notes(*this, judge().unit().context().getSourceManager(),
                    Each->About.Finding);
    if (Each->Message != Message)
      Notes.note(Each->About.Finding, Each->Message);
    Each->AddNotes(Notes);
    noteRefusal(*this, Fix.takeError(), Each->About.Finding);
  }
}

void RepairingCheck::report(std::vector<Fault> Faults, Flaw Kind) {
  // A NOLINT on an entry point is a promise about its callers.
  llvm::erase_if(Faults, [&](Fault &Each) {
    std::vector<EntryNeeds> &Entries = Each.About.Preconditions;
    return std::erase_if(Entries,
                         [&](const EntryNeeds &One) {
                           return isSilenced(One.Entry.Location);
                         }) > 0 &&
           Entries.empty();
  });
  auto Order = [&](const Fault &Each) {
    const SourceManager &Sources = judge().unit().context().getSourceManager();
    return std::tuple(Sources.getFilename(Each.About.Finding),
                      Sources.getFileOffset(Each.About.Finding),
                      StringRef(Each.Message));
  };
  llvm::sort(Faults, [&](const Fault &Left, const Fault &Right) {
    return Order(Left) < Order(Right);
  });
  llvm::MapVector<SourceLocation,
                  std::pair<EntryNeeds, std::vector<const Fault *>>>
      ByEntry;
  for (const Fault &Each : Faults) {
    shared().Annotations.push_back(Each.About);
    if (shared().DriverGroups || Each.About.Preconditions.empty()) {
      reportAt(Each.About.Finding, Each.Message, &Each, Kind);
      continue;
    }
    for (const EntryNeeds &Wanted : Each.About.Preconditions) {
      auto &[All, Members] = ByEntry[Wanted.Entry.Location];
      All.Entry = Wanted.Entry;
      for (const Need &One : Wanted.Needs)
        addNeed(All.Needs, One);
      Members.push_back(&Each);
    }
  }
  for (const auto &[All, Members] : llvm::make_second_range(ByEntry))
    reportAt(All.Entry.Location,
             describePrecondition(All.Entry.Name, All.Needs,
                                  Members.front()->Message, Members.size()),
             Members, Kind);
}

} // namespace cudatidy
