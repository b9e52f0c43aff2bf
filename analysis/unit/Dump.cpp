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
  /// The line in the kernel's own body that leads to \p Node.
  unsigned line(const Stmt *Node, const CallStack &Calls) const {
    return line((Calls.empty() ? Node : Calls.front())->getBeginLoc());
  }
  void guard(const Conditions &Guard);
  void access(const Access &Made);
  void effect(const Effect &Made);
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
  Out << "  line " << line(Made.Expression, Made.Calls) << ": "
      << (Made.Address.Casts.empty() ? "" : "cast ")
      << Kinds[static_cast<unsigned>(Made.Kind)] << ' ' << Made.Bytes
      << " align " << Made.Alignment << " at " << Made.Address.Value.str();
  guard(Made.Guard);
}

void Dumper::effect(const Effect &Made) {
  constexpr std::array Kinds = {"barrier",  "warp operation", "atomic",
                                "volatile", "thread index",   "launch order",
                                "assembly", "opaque call"};
  static_assert(Kinds.size() == EffectCount);
  Out << "  line " << line(Made.Node, Made.Calls) << ": effect "
      << Kinds[static_cast<unsigned>(Made.Kind)];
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
  // Nearly every kernel reads its index, and the terms show where.
  for (const Effect &Made : Facts.Effects)
    if (Made.Kind != EffectKind::ThreadIndex)
      effect(Made);
  for (const Launch *Start : Unit.launches(Kernel, View::Program))
    launch(Facts, *Start);
}

void dumpFacts(Analysis &Unit, raw_ostream &Out) {
  for (const FunctionDecl *Kernel : Unit.kernels())
    Dumper(Unit, Out).kernel(*Kernel);
}

} // namespace cudatidy
