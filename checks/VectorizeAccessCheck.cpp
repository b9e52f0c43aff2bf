#include "analysis/cost/Payoff.h"
#include "checks/CudaCheck.h"
#include "checks/FixHints.h"
#include "fixits/edit/Helper.h"
#include "fixits/plan/KernelUses.h"
#include "fixits/vectorize/Vectorize.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Finds contiguous scalar accesses to global memory that could be 16 bytes
/// wide. See docs/checks/cuda-vectorize-access.md.
class VectorizeAccessCheck : public CudaCheck {
public:
  VectorizeAccessCheck(StringRef Name, tidy::ClangTidyContext *Context);

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override;

private:
  unsigned readCount(StringRef Option);
  void checkUnit(Analysis &Unit) override;
  void report(SourceLocation Place, const Sweep &Best,
              ArrayRef<const Sweep *> Sweeps, Analysis &Unit, KernelUses &Uses);

  std::string CheckName;
  VectorizeOptions Rewrites;
};

} // namespace

static constexpr unsigned LargestCount = 16;
/// Options are read before there is a unit, so they go by the default target.
static constexpr unsigned VectorBytes = Target().MaxVectorBytes;

VectorizeAccessCheck::VectorizeAccessCheck(StringRef Name,
                                           tidy::ClangTidyContext *Context)
    : CudaCheck(Name, Context), CheckName(Name),
      Rewrites{Options.getLocalOrGlobal("UnsafeFixes", false),
               readCount("VectorsPerThread"),
               Options.get("VectorBytes", VectorBytes),
               readCount("UnrollFactor"),
               Options.getLocalOrGlobal(HelperNamespaceOption)
                   .value_or(DefaultHelperNamespace)
                   .str()} {
  if (Rewrites.Bytes == VectorBytes || Rewrites.Bytes == VectorBytes / 2)
    return;
  configurationDiag(
      "invalid value for option '%0.VectorBytes': expected %1 or %2")
      << Name << VectorBytes / 2 << VectorBytes;
  Rewrites.Bytes = VectorBytes;
}

unsigned VectorizeAccessCheck::readCount(StringRef Option) {
  unsigned Count = Options.get(Option, 1U);
  if (Count >= 1 && Count <= LargestCount)
    return Count;
  configurationDiag(
      "invalid value for option '%0.%1': expected a number from 1 to %2")
      << CheckName << Option << LargestCount;
  return 1;
}

void VectorizeAccessCheck::storeOptions(
    tidy::ClangTidyOptions::OptionMap &Stored) {
  Options.store(Stored, "UnsafeFixes", Rewrites.UnsafeFixes);
  Options.store(Stored, "VectorsPerThread", Rewrites.VectorsPerThread);
  Options.store(Stored, "VectorBytes", Rewrites.Bytes);
  Options.store(Stored, "UnrollFactor", Rewrites.UnrollFactor);
  Options.store(Stored, HelperNamespaceOption, Rewrites.HelperNamespace);
}

/// The first access of \p Work, in the function that holds it.
static SourceLocation placeOf(const Sweep &Work, const SourceManager &Sources) {
  SourceLocation First;
  for (const Stream &Array : Work.Streams)
    for (const Access *Place : Array.Accesses) {
      SourceLocation Here =
          Sources.getFileLoc(Work.siteOf(*Place)->getBeginLoc());
      if (First.isInvalid() || Sources.isBeforeInTranslationUnit(Here, First))
        First = Here;
    }
  return First;
}

/// For example "'a', 'b' and 'c'".
static std::string nameRegions(ArrayRef<Term> Regions) {
  llvm::SmallSetVector<StringRef, 4> Names;
  for (Term Base : Regions)
    Names.insert(Base.symbol()->Name);
  std::string List;
  for (auto [Number, Name] : llvm::enumerate(Names))
    List += llvm::formatv("{0}'{1}'",
                          Number == 0                  ? ""
                          : Number + 1 == Names.size() ? " and "
                                                       : ", ",
                          Name);
  return List;
}

static std::string describeGain(const Sweep &Work, Analysis &Unit) {
  double SpeedUp = bestSpeedUp(Work);
  if (SpeedUp <= 1)
    return "expect little gain with elements this large";
  std::string Gain = llvm::formatv("up to {0:F1}x on large arrays", SpeedUp);
  if (std::optional<int64_t> Length = smallConstantLength(Work, Unit))
    return llvm::formatv("expect little gain at {0} elements, {1}", *Length,
                         Gain);
  return "expect " + Gain;
}

static bool isWorthReporting(const Sweep &Work, Analysis &Unit) {
  return !isTooShort(Work) && !isBoundByOtherWork(Work) &&
         !lacksTeam(Work, Unit) && !complementsWideCode(Work, Unit);
}

/// Where the kernels are written that run some code worth reporting. Only their
/// instantiations need all be traced.
static llvm::DenseSet<SourceLocation> promisingKernels(Analysis &Unit) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  std::vector<Sweep> Sampled;
  for (const FunctionDecl *Kernel : Unit.sampledKernels())
    llvm::append_range(Sampled, findSweeps(Unit.model(*Kernel)));
  llvm::DenseSet<SourceLocation> Places, Kernels;
  for (const Sweep &Work : Sampled)
    if (SourceLocation Place = placeOf(Work, Sources);
        !Places.contains(Place) && isWorthReporting(Work, Unit))
      Places.insert(Place);
  for (const Sweep &Work : Sampled)
    if (Places.contains(placeOf(Work, Sources)))
      Kernels.insert(Work.Kernel->Function->getLocation());
  return Kernels;
}

void VectorizeAccessCheck::checkUnit(Analysis &Unit) {
  // Instantiations, and the kernels that share a helper, yield one finding.
  std::vector<Sweep> All;
  llvm::DenseSet<SourceLocation> Promising = promisingKernels(Unit);
  for (const FunctionDecl *Kernel : Unit.kernels())
    if (Promising.contains(Kernel->getLocation()))
      llvm::append_range(All, findSweeps(Unit.model(*Kernel)));
  llvm::MapVector<SourceLocation, SmallVector<const Sweep *, 2>> ByPlace;
  for (const Sweep &Work : All)
    ByPlace[placeOf(Work, Unit.context().getSourceManager())].push_back(&Work);

  KernelUses Uses(Unit);
  for (const auto &[Place, Sweeps] : ByPlace) {
    const Sweep *Best = nullptr;
    for (const Sweep *Work : Sweeps)
      if ((!Best || bestSpeedUp(*Work) > bestSpeedUp(*Best)) &&
          isWorthReporting(*Work, Unit))
        Best = Work;
    if (Best && !isSilenced(Place) &&
        !llvm::all_of(Sweeps, [&](const Sweep *Work) {
          return isSilenced(*Work->Kernel->Function);
        }))
      report(Place, *Best, Sweeps, Unit, Uses);
  }
}

void VectorizeAccessCheck::report(SourceLocation Place, const Sweep &Best,
                                  ArrayRef<const Sweep *> Sweeps,
                                  Analysis &Unit, KernelUses &Uses) {
  llvm::Expected<VectorFix> Made =
      vectorize(Sweeps, Best, Unit, Uses, Rewrites);
  SmallVector<Term, 4> Regions;
  for (const Stream &Array : Best.Streams)
    Regions.push_back(baseOf(Array.Start));
  if (Made)
    Regions = Made->Widened;
  llvm::Expected<Edits> Fix =
      Made ? llvm::Expected<Edits>(Made->Changes) : Made.takeError();
  std::string Gain = describeGain(Best, Unit);
  diag(Place, "contiguous %0-byte accesses to %1 could be %2 bytes wide; %3")
      << Best.largestElement() << nameRegions(Regions) << Best.vectorBytes()
      << Gain << hintsOf(Fix);
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createVectorizeAccessCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<VectorizeAccessCheck>(Name, Context);
}

} // namespace cudatidy
