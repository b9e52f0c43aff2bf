#include "analysis/judge/Judge.h"
#include "clang/AST/Decl.h"

using namespace clang;

namespace cudatidy {

template <typename Fault>
const KernelVerdicts<Fault> &Judge::ask(Question<Fault> &Asked,
                                        Cache<Fault> &Known,
                                        const FunctionDecl &Kernel) {
  auto [Entry, IsNew] = Known.try_emplace(Kernel.getCanonicalDecl());
  if (!IsNew)
    return Entry->second;
  const KernelModel &Model = Unit.model(Kernel);
  assert(Model.Function->getCanonicalDecl() == Kernel.getCanonicalDecl());
  Entry->second = Asked(Unit, Model, Of);
  assert(llvm::all_of(Entry->second.Refuted,
                      [&](const Fault &Found) {
                        return Found.Where.Kernel == &Model &&
                               Found.Failing.Arguments.size() ==
                                   Model.Parameters.size();
                      }) &&
         "a witness has a value or a blank for each parameter");
  if (!Model.Incomplete.empty())
    Entry->second.add(NotJudged{Model.Incomplete});
  return Entry->second;
}

template <typename Fault>
std::vector<const KernelVerdicts<Fault> *>
Judge::askOfAll(Question<Fault> &Asked, Cache<Fault> &Known) {
  std::vector<const KernelVerdicts<Fault> *> All;
  const KernelSelection &Selected = Unit.kernelsToJudge();
  // A template is reported once, so its other instantiations would only add
  // notes.
  llvm::DenseSet<SourceLocation> Settled;
  for (const FunctionDecl *Kernel : Selected.Taken) {
    if (Settled.contains(Kernel->getLocation()))
      continue;
    All.push_back(&ask(Asked, Known, *Kernel));
    if (All.back()->WereCostly && !All.back()->Refuted.empty())
      Settled.insert(Kernel->getLocation());
    if (!All.back()->Unjudged.empty())
      Unjudged.try_emplace(Kernel->getCanonicalDecl(),
                           All.back()->Unjudged.front());
  }
  for (const auto &[Kernel, Cause] : Selected.LeftOut)
    Unjudged.try_emplace(Kernel->getCanonicalDecl(), NotJudged{Cause});
  for (const auto &[Kernel, Cause] : Unit.host(Of).Unseen)
    Unjudged.try_emplace(Kernel->getCanonicalDecl(), NotJudged{Cause});
  return All;
}

const AlignmentVerdicts &Judge::alignment(const FunctionDecl &Kernel) {
  return ask(judgeAlignment, Alignment, Kernel);
}

ArrayRef<RemainderFault> Judge::remainders(const FunctionDecl &Kernel) {
  return ask(judgeRemainders, Remainders, Kernel).Refuted;
}

std::vector<const AlignmentVerdicts *> Judge::allAlignment() {
  return askOfAll(judgeAlignment, Alignment);
}

std::vector<const RemainderVerdicts *> Judge::allRemainders() {
  return askOfAll(judgeRemainders, Remainders);
}

ArrayRef<Overflow> Judge::overflows(const FunctionDecl &Kernel) {
  return ask(judgeOverflows, Overflows, Kernel).Refuted;
}

std::vector<const OverflowVerdicts *> Judge::allOverflows() {
  return askOfAll(judgeOverflows, Overflows);
}

} // namespace cudatidy
