#include "analysis/cost/Payoff.h"
#include "analysis/cost/Prediction.h"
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
  void report(SourceLocation Place, const Sweep &Best, double SpeedUp,
              ArrayRef<const Sweep *> Sweeps, Analysis &Unit, KernelUses &Uses);

  std::string CheckName;
  VectorizeOptions Rewrites;
  /// In percent.
  unsigned LeastGain;
};

} // namespace

static constexpr unsigned LargestCount = 16;
/// A gain of less than this many percent cannot be told from noise.
static constexpr unsigned UsualLeastGain = 3;

VectorizeAccessCheck::VectorizeAccessCheck(StringRef Name,
                                           tidy::ClangTidyContext *Context)
    : CudaCheck(Name, Context), CheckName(Name),
      Rewrites{Options.getLocalOrGlobal("UnsafeFixes", false),
               readCount("VectorsPerThread"),
               Options.get("VectorBytes", WidestVector),
               readCount("UnrollFactor"),
               Options.getLocalOrGlobal(HelperNamespaceOption)
                   .value_or(DefaultHelperNamespace)
                   .str()},
      LeastGain(Options.get("LeastGain", UsualLeastGain)) {
  if (llvm::is_contained({8U, 16U, WidestVector}, Rewrites.Bytes))
    return;
  configurationDiag(
      "invalid value for option '%0.VectorBytes': expected 8, 16 or 32")
      << Name;
  Rewrites.Bytes = WidestVector;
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
  Options.store(Stored, "LeastGain", LeastGain);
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

static std::string describeGain(const Sweep &Work, double SpeedUp,
                                Analysis &Unit) {
  if (SpeedUp * 100 < 100 + UsualLeastGain)
    return "expect little gain";
  const std::string Gain = llvm::formatv("{0:F2}x on large arrays", SpeedUp);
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
    llvm::append_range(Sampled, likelySweeps(Unit.model(*Kernel), Unit));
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
      llvm::append_range(All, likelySweeps(Unit.model(*Kernel), Unit));
  llvm::MapVector<SourceLocation, SmallVector<const Sweep *, 2>> ByPlace;
  for (const Sweep &Work : All)
    ByPlace[placeOf(Work, Unit.context().getSourceManager())].push_back(&Work);

  KernelUses Uses(Unit);
  for (const auto &[Place, Sweeps] : ByPlace) {
    const Sweep *Best = nullptr;
    double SpeedUp = 0;
    for (const Sweep *Work : Sweeps) {
      if (!isWorthReporting(*Work, Unit))
        continue;
      if (const double Own =
              predictSpeedUp(*Work, vectorBytesOf(*Work, Rewrites.Bytes), Unit);
          Own > SpeedUp) {
        Best = Work;
        SpeedUp = Own;
      }
    }
    if (Best && !isSilenced(Place) &&
        !llvm::all_of(Sweeps, [&](const Sweep *Work) {
          return isSilenced(*Work->Kernel->Function);
        }))
      report(Place, *Best, SpeedUp, Sweeps, Unit, Uses);
  }
}

void VectorizeAccessCheck::report(SourceLocation Place, const Sweep &Best,
                                  double SpeedUp,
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
  const auto Percent = static_cast<unsigned>(std::lround(100 * SpeedUp));
  if (Fix && LeastGain > 0 && Percent < 100 + LeastGain &&
      !Rewrites.UnsafeFixes)
    Fix = refuse(Place, "it is not expected to gain; the option LeastGain or "
                        "--unsafe-fixes allows that");
  shared().Annotations.push_back(
      {.Check = CheckName, .Finding = Place, .SpeedPercent = Percent});
  diag(Place, "contiguous %0-byte accesses to %1 could be %2 bytes wide; %3")
      << Best.largestElement() << nameRegions(Regions)
      << vectorBytesOf(Best, WidestVector) << describeGain(Best, SpeedUp, Unit)
      << hintsOf(Fix);
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createVectorizeAccessCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<VectorizeAccessCheck>(Name, Context);
}

} // namespace cudatidy
