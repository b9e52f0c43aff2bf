#include "analysis/unit/Dump.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

class Dumper {
public:
  Dumper(Analysis &Unit, raw_ostream &Out) : Unit(Unit), Out(Out) {}
  void kernel(const FunctionDecl &Kernel);

private:
  unsigned line(SourceLocation Where) const {
    return Unit.context().getSourceManager().getExpansionLineNumber(Where);
  }
  void guard(const Conditions &Guard);
  void access(const Access &Made);
  void launch(const KernelModel &Kernel, const Launch &Start);

  Analysis &Unit;
  raw_ostream &Out;
};

} // namespace

static std::string joined(ArrayRef<Term> Terms, StringRef Separator) {
  return llvm::join(llvm::map_range(Terms, std::mem_fn(&Term::str)), Separator);
}

void Dumper::guard(const Conditions &Guard) {
  if (!Guard.empty())
    Out << " if " << joined(Guard, " and ");
  Out << '\n';
}

void Dumper::access(const Access &Made) {
  constexpr std::array Kinds = {"load", "store", "atomic", "promise"};
  const Expr *Site = Made.Calls.empty() ? Made.Expression : Made.Calls.front();
  Out << "  line " << line(Site->getBeginLoc()) << ": "
      << (Made.Address.Casts.empty() ? "" : "cast ")
      << Kinds[static_cast<unsigned>(Made.Kind)] << ' ' << Made.Bytes
      << " align " << Made.Alignment << " at " << Made.Address.Value.str();
  guard(Made.Guard);
}

void Dumper::launch(const KernelModel &Kernel, const Launch &Start) {
  Out << "  launch at line " << line(Start.Location) << ": grid ("
      << joined(Start.Grid, ", ") << ") block (" << joined(Start.Block, ", ")
      << ')';
  guard(Start.Guard);
  for (const Parameter &Formal : Kernel.Parameters) {
    const Scalar *Argument = Start.argument(Formal);
    if (!Argument)
      continue;
    Out << "    " << Formal.Symbol.str() << " = " << Argument->Value.str();
    if (const Term Base = baseOf(Argument->Value)) {
      const Region &Memory = Base.symbol()->Memory;
      Out << " (base aligned to " << Memory.Alignment;
      if (Memory.Bytes)
        Out << ", " << Memory.Bytes.str() << " bytes";
      Out << ')';
    }
    Out << '\n';
  }
}

void Dumper::kernel(const FunctionDecl &Kernel) {
  const KernelModel &Facts = Unit.model(Kernel);
  Out << "kernel ";
  Kernel.getNameForDiagnostic(Out, Unit.context().getPrintingPolicy(), true);
  Out << '\n';
  if (!Facts.Incomplete.empty())
    Out << "  incomplete: " << Facts.Incomplete << '\n';
  for (Term Condition : Facts.Asserted)
    Out << "  asserts " << Condition.str() << '\n';
  for (const Loop &Repeated : Facts.Loops)
    Out << "  line " << line(Repeated.Statement->getBeginLoc()) << ": loop "
        << Repeated.Counter.str() << " while " << Repeated.Continues.str()
        << '\n';
  for (const Access &Made : Facts.Accesses)
    access(Made);
  for (const Launch *Start : Unit.launches(Kernel))
    launch(Facts, *Start);
}

void dumpFacts(Analysis &Unit, raw_ostream &Out) {
  for (const FunctionDecl *Kernel : Unit.kernels())
    Dumper(Unit, Out).kernel(*Kernel);
}

} // namespace cudatidy
