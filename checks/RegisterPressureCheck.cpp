#include "analysis/syntax/Syntax.h"

#include "checks/CudaCheck.h"
#include "checks/FixHints.h"
#include "checks/NoteChain.h"
#include "fixits/edit/Helper.h"
#include "fixits/registers/Remedies.h"
#include "fixits/unroll/Unroll.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

namespace {

/// See docs/checks/cuda-register-pressure.md.
class RegisterPressureCheck : public CudaCheck {
public:
  RegisterPressureCheck(StringRef Name, tidy::ClangTidyContext *Context)
      : CudaCheck(Name, Context),
        UnsafeFixes(Options.getLocalOrGlobal("UnsafeFixes", false)),
        Ptxas(Options.get("Ptxas", false)),
        Divisor(std::max(2U, Options.get("Divisor", 2U))),
        Namespace(Options.getLocalOrGlobal(HelperNamespaceOption)
                      .value_or(DefaultHelperNamespace)) {}

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "UnsafeFixes", UnsafeFixes);
    Options.store(Stored, "Ptxas", Ptxas);
    Options.store(Stored, "Divisor", Divisor);
    Options.store(Stored, HelperNamespaceOption, Namespace);
  }

private:
  void checkUnit(Analysis &Unit) override;
  bool isNew(SourceLocation Place, const FunctionDecl &Kernel);
  void reportArrays(const KernelModel &Kernel, const CompiledKernel *Use,
                    Analysis &Unit, KernelUses &Uses);
  void reportSpill(const KernelModel &Kernel, const CompiledKernel &Use,
                   Analysis &Unit);
  void reportOccupancy(const FunctionDecl &Kernel, const CompiledKernel &Use,
                       Analysis &Unit, KernelUses &Uses);
  void report(SourceLocation Place, const Twine &Message,
              llvm::Expected<Edits> Fix);

  const bool UnsafeFixes;
  /// The driver reads it, and runs ptxas.
  const bool Ptxas;
  /// By how much a fix lowers a factor or a count of blocks.
  const unsigned Divisor;
  const std::string Namespace;
  llvm::DenseSet<SourceLocation> Reported;
};

} // namespace

bool RegisterPressureCheck::isNew(SourceLocation Place,
                                  const FunctionDecl &Kernel) {
  return !isSilenced(Place) && !isSilenced(Kernel) &&
         Reported.insert(Place).second;
}

void RegisterPressureCheck::checkUnit(Analysis &Unit) {
  Reported.clear();
  KernelUses Uses(Unit);
  auto UseOf = [&](const FunctionDecl &Kernel) -> const CompiledKernel * {
    const auto &All = shared().Compiled.Kernels;
    const auto Found = All.empty() ? All.end() : All.find(mangledName(Kernel));
    return Found == All.end() ? nullptr : &Found->second;
  };
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    const CompiledKernel *Use = UseOf(*Kernel);
    if (Use ? Use->StackBytes > 0
            : llvm::is_contained(Unit.sampledKernels(), Kernel))
      reportArrays(Unit.model(*Kernel), Use, Unit, Uses);
    if (Use && Use->SpillBytes > 0)
      reportSpill(Unit.model(*Kernel), *Use, Unit);
    else if (Use && !launchBoundsOf(*Kernel))
      reportOccupancy(*Kernel, *Use, Unit, Uses);
  }
}

void RegisterPressureCheck::reportArrays(const KernelModel &Kernel,
                                         const CompiledKernel *Use,
                                         Analysis &Unit, KernelUses &Uses) {
  const SourceManager &Sources =
      Kernel.Function->getASTContext().getSourceManager();
  for (const IndexedArray &Array : findIndexedArrays(Kernel)) {
    const SourceLocation Place =
        Sources.getFileLoc(Array.Accesses.front()->Expression->getBeginLoc());
    // A large array has no other place.
    const bool IsInMemory =
        Use ? Use->StackBytes >= Array.Bytes &&
                  (Array.IsInMemory || Use->SpillBytes == 0)
            : Array.IsInMemory &&
                  Array.Bytes <= Kernel.Arch->Costs.MostArrayBytes;
    if (!IsInMemory || isSilenced(Array.Variable->getLocation()) ||
        !isNew(Place, *Kernel.Function))
      continue;
    llvm::Expected<Edits> Fix =
        indexByConstants(Array, Kernel, Namespace, Unit, Uses, UnsafeFixes);
    // Without the copy that each thread makes, a table needs no registers.
    if (std::optional<Edits> Shared =
            Fix ? std::nullopt : shareTable(*Array.Variable)) {
      llvm::consumeError(Fix.takeError());
      Fix = std::move(*Shared);
    }
    diag(Place, "this index is known only at run time, so %0 (%1 bytes per "
                "thread) is in local memory")
        << Array.Variable << Array.Bytes << hintsOf(Fix);
    NoteChain Notes(*this, Sources, Place);
    Notes.note(Array.Variable->getLocation(),
               Use ? llvm::formatv("declared here; ptxas gives '{0}' a stack "
                                   "frame of {1} bytes for {2}",
                                   Kernel.Function->getName(), Use->StackBytes,
                                   shared().Compiled.Architecture)
                         .str()
                   : "declared here; only with constant indices is each "
                     "element a register");
    for (const Access *Other : Array.Accesses)
      Notes.noteOnce(Other->Expression->getBeginLoc(),
                     "it is indexed at run time here too");
    noteRefusal(*this, Fix.takeError(), Place);
  }
}

void RegisterPressureCheck::report(SourceLocation Place, const Twine &Message,
                                   llvm::Expected<Edits> Fix) {
  diag(Place, "%0") << Message.str() << hintsOf(Fix);
  noteRefusal(*this, Fix.takeError(), Place);
}

void RegisterPressureCheck::reportSpill(const KernelModel &Kernel,
                                        const CompiledKernel &Use,
                                        Analysis &Unit) {
  const FunctionDecl &Function = *Kernel.Function;
  const CompiledUnit &Compiled = shared().Compiled;
  const std::optional<LaunchBounds> Bounds = launchBoundsOf(Function);
  const bool IsBounded = Bounds && Bounds->registers() < MostRegisters &&
                         Use.Registers >= Bounds->registers();
  // A kernel's own bounds override the flag.
  const bool IsCapped = !Bounds && Compiled.RegisterLimit > 0 &&
                        Use.Registers >= Compiled.RegisterLimit;
  const std::optional<ForcedUnrolling> Forced =
      IsCapped || (IsBounded && Bounds->Blocks > 1) ? std::nullopt
                                                    : largestUnrolling(Kernel);
  const SourceLocation Place = Unit.context().getSourceManager().getFileLoc(
      Forced      ? Forced->Pragma->getLocation()
      : IsBounded ? Function.getAttr<CUDALaunchBoundsAttr>()->getLocation()
                  : Function.getLocation());
  if (!isNew(Place, Function))
    return;
  const std::string Spills =
      llvm::formatv("'{0}' spills {1} bytes per thread for {2}",
                    Function.getName(), Use.SpillBytes, Compiled.Architecture);
  if (Forced)
    report(Place,
           Spills + llvm::formatv(", with {0} registers; this pragma makes the "
                                  "most of its code, by a factor of {1}",
                                  Use.Registers, Forced->Factor),
           unrollLess(*Forced, Kernel,
                      std::max<int64_t>(1, Forced->Factor / Divisor), Unit,
                      UnsafeFixes));
  else if (IsBounded)
    report(
        Place,
        Spills +
            llvm::formatv(
                ", because __launch_bounds__({0}, {1}) leaves it {2} registers",
                Bounds->Threads, Bounds->Blocks, Bounds->registers()),
        Bounds->Blocks > 1
            ? relaxBounds(Kernel, std::max(1U, Bounds->Blocks / Divisor))
            : refuse(Place, "only smaller blocks would leave it more"));
  else if (IsCapped)
    report(
        Place,
        Spills + ", because -maxrregcount leaves it " +
            Twine(Compiled.RegisterLimit) + " registers",
        refuse(Place, "raise the flag, or override it with __launch_bounds__"));
  else
    report(Place, Spills + ", with " + Twine(Use.Registers) + " registers",
           refuse(Place, Use.Registers < MostRegisters
                             ? "ptxas chose so few, or __maxnreg__ did"
                             : "no bound or pragma causes it; keep fewer "
                               "values alive at once"));
}

void RegisterPressureCheck::reportOccupancy(const FunctionDecl &Kernel,
                                            const CompiledKernel &Use,
                                            Analysis &Unit, KernelUses &Uses) {
  const std::optional<OccupancyLoss> Loss =
      findOccupancyLoss(Kernel, Use, Unit);
  if (Loss && isNew(Kernel.getLocation(), Kernel))
    report(Kernel.getLocation(),
           llvm::formatv("'{0}' uses {1} registers for {2}, which limits its "
                         "occupancy to {3:P0}; with {4} it would be {5:P0}",
                         Kernel.getName(), Use.Registers,
                         shared().Compiled.Architecture, Loss->Now,
                         Loss->Wanted.registers(), Loss->Then),
           addBounds(Kernel, Loss->Wanted, Uses));
}

std::unique_ptr<tidy::ClangTidyCheck>
createRegisterPressureCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<RegisterPressureCheck>(Name, Context);
}

} // namespace cudatidy
