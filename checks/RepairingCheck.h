#ifndef CUDA_TIDY_CHECKS_REPAIRINGCHECK_H
#define CUDA_TIDY_CHECKS_REPAIRINGCHECK_H

#include "analysis/domain/Logic.h"
#include "analysis/judge/Precondition.h"
#include "checks/CudaCheck.h"
#include "checks/NoteChain.h"
#include "checks/Settling.h"
#include "fixits/repair/Repairs.h"

namespace cudatidy {

/// A check whose fix is a repair, with the options that choose it.
class RepairingCheck : public CudaCheck {
public:
  RepairingCheck(llvm::StringRef Name, clang::tidy::ClangTidyContext *Context);
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) override;

protected:
  llvm::Expected<Edits> repair(const Occurrence &Where, Flaw Reported) {
    if (!Words)
      Words.emplace(judge().unit().context());
    return repairKernel(*Where.Kernel->Function, Reported,
                        shared().localJudge(), *Words, Repairs);
  }

  /// One finding, as it reads at its access.
  struct Fault {
    Annotation About;
    std::string Message;
    Occurrence Where;
    std::function<void(NoteChain &)> AddNotes;
  };

  /// Reports \p Faults. Those that are only missing preconditions come once for
  /// each entry point, unless the driver sees to that.
  void report(std::vector<Fault> Faults, Flaw Kind);

  /// What the verdicts of one finding have in common. \p Required gives the
  /// precondition of one.
  template <typename Verdict, typename Requiring>
  Annotation annotate(clang::SourceLocation Place,
                      llvm::ArrayRef<Verdict> Group, Requiring Required) {
    Annotation About{getID().str(), Place, /*IsFromOutside=*/true};
    bool IsPrecondition = true;
    for (const Verdict &Each : Group) {
      cover(Place, Each.Where);
      About.IsFromOutside &=
          needsOutsideValue(Each.Failing) ||
          (!Each.Where.Start &&
           llvm::any_of(Each.Failing.Choices, [](const auto &Choice) {
             return isKind(Choice.first, SymbolKind::Input);
           }));
      llvm::append_range(About.Settlers, assumptionsAgainst(Each));
      IsPrecondition =
          IsPrecondition && addPrecondition(About, Each.Where, Required(Each));
    }
    if (!IsPrecondition)
      About.Preconditions.clear();
    return About;
  }

  /// Those of \p Found that no `NOLINT` on the kernel or the launch silences.
  template <typename Verdict>
  std::vector<Verdict> unsilenced(std::vector<Verdict> Found) {
    llvm::erase_if(Found, [&](const Verdict &Each) {
      return isLaunchSilenced(Each.Where);
    });
    return Found;
  }

  /// Takes the accesses with a `NOLINT` out of the \p Group of one finding, and
  /// tells whether that is left to report. One on the first silences them all.
  template <typename Verdict> bool dropSilenced(std::vector<Verdict> &Group) {
    const bool IsAll = isAccessSilenced(Group.front().Where);
    llvm::erase_if(Group, [&](const Verdict &Each) {
      return isAccessSilenced(Each.Where);
    });
    return !IsAll;
  }

private:
  static bool
  addPrecondition(Annotation &About, const Occurrence &Where,
                  const std::optional<std::vector<Requirement>> &Required);
  void reportAt(clang::SourceLocation Place, const std::string &Message,
                llvm::ArrayRef<const Fault *> Faults, Flaw Kind);

  RepairOptions Repairs;
  /// A check lives for one unit, and reads its text once.
  std::optional<UnitText> Words;
};

} // namespace cudatidy

#endif
