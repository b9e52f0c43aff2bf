#include "analysis/idiom/Exchanges.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

RankBits rankBits(std::optional<int64_t> Count, const Target &Arch) {
  const int64_t Most = Arch.MaxBlockThreads;
  return llvm::PowerOf2Ceil(
             std::clamp<int64_t>(Count.value_or(Most), 1, Most)) -
         1;
}

/// The powers of two that the variable of \p Repeated takes. A limit that is
/// not a constant is taken to be the number of threads.
static RankBits offsetsOfLoop(const Loop &Repeated, const KernelModel &Kernel) {
  const auto *For = dyn_cast<ForStmt>(Repeated.Statement);
  const auto *Advance =
      For ? dyn_cast_or_null<BinaryOperator>(For->getInc()) : nullptr;
  const VarDecl *Offset = Advance ? variableOf(Advance->getLHS()) : nullptr;
  if (!Offset || !For->getCond() ||
      findNode(For->getBody(), llvm::IsaPred<BreakStmt, ContinueStmt>))
    return 0;
  auto NumberOf = [&](const Expr *Value) {
    const Step *Taken = Kernel.Flow->find(Value, Repeated.Calls);
    if (Taken && Taken->Kind == StepKind::Copy && !Taken->Inputs.empty())
      Taken = &(*Kernel.Flow)[Taken->Inputs.back()];
    return Taken && Taken->Value ? Taken->Value.constant() : std::nullopt;
  };
  auto Advances = [&](BinaryOperatorKind Scale, BinaryOperatorKind Shift) {
    return (Advance->getOpcode() == Scale &&
            NumberOf(Advance->getRHS()) == 2) ||
           (Advance->getOpcode() == Shift && NumberOf(Advance->getRHS()) == 1);
  };
  auto Below = [&](std::optional<int64_t> Limit) -> RankBits {
    return Limit && *Limit <= 1 ? 0 : rankBits(Limit, *Kernel.Arch);
  };
  auto Next = [](std::optional<int64_t> Number) {
    return Number ? std::optional(*Number + 1) : std::nullopt;
  };
  const auto *Set = dyn_cast_or_null<BinaryOperator>(For->getInit());
  const std::optional<int64_t> First =
      NumberOf(Set ? Set->getRHS() : Offset->getInit());
  const auto *Test = dyn_cast<BinaryOperator>(For->getCond());
  if (variableOf(Test ? Test->getLHS() : For->getCond()) != Offset ||
      (First && !llvm::isPowerOf2_64(*First)))
    return 0;
  const BinaryOperatorKind Kind = Test ? Test->getOpcode() : BO_GT;
  const std::optional<int64_t> Limit = Test ? NumberOf(Test->getRHS()) : 0;
  if (Advances(BO_DivAssign, BO_ShrAssign) && (Kind == BO_GT || Kind == BO_GE))
    return Below(Next(First)) & ~Below(Kind == BO_GT ? Next(Limit) : Limit);
  if (Advances(BO_MulAssign, BO_ShlAssign) && (Kind == BO_LT || Kind == BO_LE))
    return Below(Kind == BO_LE ? Next(Limit) : Limit) & ~Below(First);
  return 0;
}

RankBits partnerBits(Term Offset, const Step &Taken,
                     const KernelModel &Kernel) {
  if (std::optional<int64_t> Fixed = Offset.constant())
    return llvm::isPowerOf2_64(*Fixed) ? *Fixed & rankBits({}, *Kernel.Arch)
                                       : 0;
  if (Taken.Loops.empty() || !mentionsKind(Offset, SymbolKind::Opaque))
    return 0;
  return offsetsOfLoop(Kernel.Loops[Taken.Loops.back()], Kernel);
}

/// The first integer among the template arguments of \p Record.
static std::optional<int64_t> groupSizeOf(const CXXRecordDecl *Record) {
  if (const auto *Group =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Record))
    for (const TemplateArgument &Argument : Group->getTemplateArgs().asArray())
      if (Argument.getKind() == TemplateArgument::Integral)
        return Argument.getAsIntegral().getExtValue();
  return std::nullopt;
}

RankBits reducedBits(const CallExpr &Call, const Target &Arch) {
  const StringRef Name = libraryCallee(&Call);
  if (Name.starts_with("__reduce_"))
    return rankBits(Arch.WarpSize, Arch);
  if (Name == "reduce" && Call.getNumArgs() == 3)
    return rankBits(groupSizeOf(Call.getArg(0)->getType()->getAsCXXRecordDecl())
                        .value_or(1),
                    Arch);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.getDirectCallee());
  // A further argument would be a count of the threads that take part.
  if (!Method || !((Name == "Sum" && Call.getNumArgs() == 1) ||
                   (Name == "Reduce" && Call.getNumArgs() == 2)))
    return 0;
  const CXXRecordDecl *Group = Method->getParent();
  if (Group->getName() == "BlockReduce")
    return rankBits({}, Arch);
  return Group->getName() == "WarpReduce"
             ? rankBits(groupSizeOf(Group).value_or(1), Arch)
             : 0;
}

static StringRef operationNamed(StringRef Name) {
  static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> Words[] =
      {{"minus", ""},   {"add", "+"},   {"sub", "+"},       {"sum", "+"},
       {"plus", "+"},   {"max", "max"}, {"greater", "max"}, {"min", "min"},
       {"less", "min"}, {"xor", "^"},   {"and", "&"},       {"or", "|"}};
  for (auto [Word, Operation] : Words)
    if (Name.contains_insensitive(Word))
      return Operation;
  return {};
}

StringRef operationOfCall(const CallExpr &Call) {
  StringRef Found = operationNamed(libraryCallee(&Call));
  for (const Expr *Argument : Call.arguments())
    if (const CXXRecordDecl *Functor =
            Argument->getType()->getAsCXXRecordDecl();
        Found.empty() && Functor && Functor->isEmpty() &&
        Functor->getASTContext().getSourceManager().isInSystemHeader(
            Functor->getLocation()))
      Found = operationNamed(Functor->getName());
  return Found;
}

} // namespace cudatidy
