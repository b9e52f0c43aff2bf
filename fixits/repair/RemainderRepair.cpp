#include "fixits/repair/Repairs.h"
#include "fixits/repair/Tail.h"
#include "fixits/repair/WideAccess.h"

using namespace clang;

namespace cudatidy {

static llvm::Expected<Edits> repairOne(const RemainderFault &Fault,
                                       Analysis &Unit) {
  const Access &Wide = *Fault.Where.Made;
  if (!packingOf(Wide))
    return refuse(Fault.Where.Kernel->Function->getLocation(),
                  "the kernel is given vectors, not elements; check the size "
                  "on the host, or launch a second kernel for the rest");
  SmallVector<const Access *, 2> Scalars;
  for (const Access &Made : Fault.Where.Kernel->Accesses)
    if (Made.Kind == Wide.Kind && !packingOf(Made) &&
        baseOf(Made.Address.Value) == baseOf(Wide.Address.Value))
      Scalars.push_back(&Made);
  if (Scalars.empty())
    return allowPartialVector(Fault, Unit);
  if (!llvm::all_equal(llvm::map_range(
          Scalars, [](const Access *Made) { return Made->Loops; })))
    return refuse(Scalars.back()->Expression,
                  "the kernel goes by elements in more than one place");
  return correctTail(Fault, *Scalars.front(), Unit);
}

llvm::Expected<Edits> repairRemainder(ArrayRef<RemainderFault> Faults,
                                      Analysis &Unit) {
  const RemainderFault &First = Faults.front();
  llvm::Expected<Edits> Changes = repairOne(First, Unit);
  if (!Changes)
    return Changes;
  // The text is that of every instantiation, also of those that are right.
  const FunctionDecl &Kernel = *First.Where.Kernel->Function;
  for (const FunctionDecl *Other : Unit.kernels()) {
    if (Other == &Kernel || Other->getLocation() != Kernel.getLocation())
      continue;
    RemainderFault Twin = First;
    Twin.Where.Kernel = &Unit.model(*Other);
    const auto Same =
        llvm::find_if(Twin.Where.Kernel->Accesses, [&](const Access &Made) {
          return Made.Kind == First.Where.Made->Kind && packingOf(Made) &&
                 Made.Expression->getSourceRange() ==
                     First.Where.Made->Expression->getSourceRange();
        });
    std::optional<Edits> Wanted;
    if (Same != Twin.Where.Kernel->Accesses.end()) {
      Twin.Where.Made = &*Same;
      Twin.VectorBytes = Same->Bytes;
      Twin.ElementBytes = std::max(packingOf(*Same)->FromBytes, 1U);
      Wanted = llvm::expectedToOptional(repairOne(Twin, Unit));
    }
    if (Wanted != *Changes)
      return refuse(
          Kernel.getLocation(),
          "the instantiations of this template need different repairs");
  }
  return Changes;
}

} // namespace cudatidy
