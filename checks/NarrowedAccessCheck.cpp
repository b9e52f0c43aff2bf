#include "checks/CudaCheck.h"

#include "checks/FixHints.h"
#include "checks/NoteChain.h"
#include "checks/Wording.h"
#include "fixits/rejoin/Rejoin.h"
#include "clang/AST/ASTContext.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

namespace {

/// See docs/checks/cuda-narrowed-access.md.
class NarrowedAccessCheck : public CudaCheck {
public:
  using CudaCheck::CudaCheck;

private:
  void checkUnit(Analysis &Unit) override;
  void report(ArrayRef<Narrowing> Alike, const KernelModel &Kernel,
              Analysis &Unit, KernelUses &Uses);
};

} // namespace

static std::string describeNarrowing(const Narrowing &Split,
                                     const KernelModel &Kernel) {
  const bool Loads = Split.Made->Kind == AccessKind::Load;
  const std::string Type =
      Split.Made->Type.isNull()
          ? ""
          : Split.Made->Type.getUnqualifiedType().getAsString(
                Kernel.Function->getASTContext().getPrintingPolicy());
  const std::array<std::string, 4> Reasons = {
      "'" + Type + "' is aligned to only " + counted(Split.PieceBytes, "byte"),
      "no instruction moves a '" + Type + "'",
      "nvcc takes the pointers of memcpy to be unaligned",
      "its members are accessed one by one, with " +
          std::string(Loads ? "a store" : "a load") + " between them"};
  return llvm::formatv(
      "{0}-byte {1} {2} is split into {3} of as little as {4}, because {5}",
      Split.Bytes, Loads ? "load from" : "store to",
      quoted(baseOf(Split.Address)), Loads ? "loads" : "stores",
      counted(Split.PieceBytes, "byte"),
      Reasons[static_cast<size_t>(Split.Kind)]);
}

/// One remedy serves both.
static bool hasSameCause(const Narrowing &Left, const Narrowing &Right) {
  if (Left.Kind != Right.Kind)
    return false;
  return Left.Kind == NarrowingKind::Pack || Left.Kind == NarrowingKind::Triple
             ? Left.Made->Type->getAsCXXRecordDecl() ==
                   Right.Made->Type->getAsCXXRecordDecl()
             : Left.Made->Expression == Right.Made->Expression;
}

static SourceLocation placeOf(const Narrowing &Split,
                              const KernelModel &Kernel) {
  return Kernel.Function->getASTContext().getSourceManager().getFileLoc(
      Split.Made->Expression->getBeginLoc());
}

void NarrowedAccessCheck::checkUnit(Analysis &Unit) {
  KernelUses Uses(Unit);
  llvm::DenseSet<SourceLocation> Reported;
  for (const FunctionDecl *Kernel : Unit.sampledKernels()) {
    const KernelModel &Model = Unit.model(*Kernel);
    std::vector<Narrowing> Left = findNarrowings(Model);
    llvm::erase_if(Left, [&](const Narrowing &Split) {
      return isSilenced(placeOf(Split, Model)) ||
             isSilenced(useOf({&Model, Split.Made})) || isSilenced(*Kernel);
    });
    while (!Left.empty()) {
      const Narrowing First = Left.front();
      std::vector<Narrowing> Alike;
      llvm::erase_if(Left, [&](const Narrowing &Other) {
        const bool IsAlike = hasSameCause(First, Other);
        if (IsAlike)
          Alike.push_back(Other);
        return IsAlike;
      });
      if (Reported.insert(placeOf(First, Model)).second)
        report(Alike, Model, Unit, Uses);
    }
  }
}

void NarrowedAccessCheck::report(ArrayRef<Narrowing> Alike,
                                 const KernelModel &Kernel, Analysis &Unit,
                                 KernelUses &Uses) {
  const Narrowing &First = Alike.front();
  const SourceLocation Place = placeOf(First, Kernel);
  llvm::Expected<Edits> Fix = rejoin(First, Kernel, Unit, Uses);
  diag(Place, "%0") << describeNarrowing(First, Kernel) << hintsOf(Fix);
  NoteChain Notes(*this, Unit.context().getSourceManager(), Place);
  if (First.Kind == NarrowingKind::Pack)
    Notes.note(First.Made->Type->getAsCXXRecordDecl()->getLocation(),
               "the type is defined here");
  if (First.Between)
    Notes.note(First.Between->Expression->getBeginLoc(),
               "nvcc cannot tell that this is another buffer");
  Notes.mention({&Kernel, First.Made}, "it is reached from here");
  for (const Narrowing &Other : Alike.drop_front())
    Notes.mention({&Kernel, Other.Made}, Other.Made->Kind == AccessKind::Load
                                             ? "this load is split too"
                                             : "this store is split too");
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createNarrowedAccessCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<NarrowedAccessCheck>(Name, Context);
}

} // namespace cudatidy
