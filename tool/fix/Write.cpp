#include "tool/fix/FixPlan.h"

#include "tool/support/StagedFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"
#include <csignal>

using namespace llvm;

namespace cudatidy {

static Expected<StagedFile> stage(const FixedFile &Fixed) {
  bool IsAsRead = !sys::fs::exists(Fixed.File);
  if (!Fixed.IsNew) {
    Expected<std::string> Now = readFile(Fixed.File);
    if (!Now)
      return Now.takeError();
    IsAsRead = *Now == Fixed.Before;
  }
  if (!IsAsRead)
    return createStringError("'" + displayPath(Fixed.File) +
                             "' changed while it was linted");
  // If this fails, so does the next step, which names the file.
  if (Fixed.IsNew)
    std::ignore =
        sys::fs::create_directories(sys::path::parent_path(Fixed.File),
                                    /*IgnoreExisting=*/true, sys::fs::all_all);
  return StagedFile::create(Fixed.File, Fixed.After, /*Durable=*/true);
}

Error writeFixes(const FixPlan &Plan) {
  // Backwards, so that the helper header's folder is made when nothing else can
  // fail.
  std::vector<const FixedFile *> Changed = Plan.changed();
  std::vector<StagedFile> Staged;
  for (const FixedFile *Fixed : reverse(Changed)) {
    Expected<StagedFile> Next = stage(*Fixed);
    if (!Next)
      return Next.takeError();
    Staged.push_back(std::move(*Next));
  }

  sigset_t All;
  sigset_t Before;
  ::sigfillset(&All);
  ::sigprocmask(SIG_BLOCK, &All, &Before);
  scope_exit Unblock([&] { ::sigprocmask(SIG_SETMASK, &Before, nullptr); });
  for (StagedFile &Next : reverse(Staged))
    if (Error Failure = Next.commit())
      return Failure;
  return Error::success();
}

} // namespace cudatidy
