// Chooses among the repairs.

#include "fixits/repair/Flaws.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {

/// An `alignas` settles a doubt that is only about where a variable starts.
static bool needsKernelRepair(const AlignmentDoubt &Doubt) {
  return !Doubt.Offsets.empty() ||
         llvm::any_of(Doubt.Bases, [](Term Base) { return !variableAt(Base); });
}

const VarDecl *variableAt(Term Base) {
  const Symbol &Origin = *Base.symbol();
  return Origin.Memory.Where >= Storage::Global
             ? dyn_cast_if_present<VarDecl>(Origin.Declaration)
             : nullptr;
}

static std::vector<Flaws> flawsOf(ArrayRef<const FunctionDecl *> Instances,
                                  ArrayRef<Flaw> Kinds, Judge &Verdicts) {
  std::vector<Flaws> All;
  for (const FunctionDecl *Kernel : Instances) {
    Flaws &Found = All.emplace_back(&Verdicts.unit().model(*Kernel));
    if (llvm::is_contained(Kinds, Flaw::Misaligned))
      for (const Misalignment &Fault : Verdicts.alignment(*Kernel).Refuted)
        Found.Unaligned.push_back(Fault.Where);
    if (llvm::is_contained(Kinds, Flaw::Unproven))
      for (const AlignmentDoubt &Doubt : Verdicts.alignment(*Kernel).Unknown)
        if (needsKernelRepair(Doubt))
          Found.Unaligned.push_back(Doubt.Where);
    if (llvm::is_contained(Kinds, Flaw::Remainder))
      Found.Remainders = Verdicts.remainders(*Kernel);
  }
  return All;
}

/// \p First, or else \p Second, or else the reasons against both.
static llvm::Expected<Edits>
either(llvm::Expected<Edits> First,
       llvm::function_ref<llvm::Expected<Edits>()> Second) {
  if (First)
    return First;
  llvm::Expected<Edits> Other = Second();
  if (!Other)
    return llvm::joinErrors(First.takeError(), Other.takeError());
  llvm::consumeError(First.takeError());
  return Other;
}

llvm::Expected<Edits> repairKernel(const FunctionDecl &Kernel, Flaw Reported,
                                   Judge &Verdicts, UnitText &Words,
                                   const RepairOptions &Options) {
  Analysis &Unit = Verdicts.unit();
  auto SharesText = [&](const FunctionDecl *Other) {
    return Other->getLocation() == Kernel.getLocation();
  };
  for (const auto &[Other, Cause] : Unit.kernelsToJudge().LeftOut)
    if (SharesText(Other))
      return refuse(Kernel.getLocation(),
                    "not every instantiation is judged; the option "
                    "cuda-misaligned-access.AllInstantiations asks for that");
  const auto Instances = llvm::filter_to_vector(Unit.kernels(), SharesText);
  auto TaskFor = [&](ArrayRef<Flaw> Kinds) {
    return RepairTask{Unit, Words, Options,
                      flawsOf(Instances, Kinds, Verdicts)};
  };

  // A tail that only starts or ends in the wrong place needs no more than that.
  const RepairTask Remainders = TaskFor(Flaw::Remainder);
  Edits Tail =
      llvm::expectedToOptional(correctTail(Remainders)).value_or(Edits());
  if (!Tail.empty() && Reported == Flaw::Remainder)
    return Tail;
  SmallVector<Flaw, 3> Kinds{Flaw::Misaligned};
  if (Options.CoversDoubts)
    Kinds.push_back(Flaw::Unproven);
  if (Tail.empty())
    Kinds.push_back(Flaw::Remainder);

  const RepairTask Whole = TaskFor(Kinds);
  auto InKernel = [&]() -> llvm::Expected<Edits> {
    // What stands against correcting a tail tells most about such a kernel.
    if (llvm::Error Refused = correctTail(Remainders).takeError())
      return Refused;
    return addScalarPath(Whole);
  };
  if (Options.Form == RepairForm::Scalar)
    return InKernel();
  llvm::Expected<Edits> Changes = either(checkOnHost(Whole), InKernel);
  if (Changes)
    return Changes;
  // What hinders a check of the other flaws need not hinder one of this.
  llvm::Expected<Edits> Own = checkOnHost(TaskFor(Reported));
  llvm::consumeError((Own ? Changes : Own).takeError());
  return std::move(Own ? Own : Changes);
}

} // namespace cudatidy
