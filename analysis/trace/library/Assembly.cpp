// The memory accesses in inline PTX.

#include "analysis/trace/library/Library.h"

#include "analysis/trace/library/LibraryEffects.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

/// `[%1 + 16]` in an instruction.
struct MemoryOperand {
  unsigned Index = 0;
  int64_t Offset = 0;
  AccessKind Kind = AccessKind::Load;
};

struct Instruction {
  llvm::SmallVector<MemoryOperand, 2> Operands;
  /// 0 if the size is the value of the operand `SizeOperand`, or unknown.
  unsigned Bytes = 0;
  std::optional<unsigned> SizeOperand;
  bool IsPredicated = false;
  /// How many lanes of a warp have their addresses used; 0 for all.
  int64_t Lanes = 0;
  /// It may move more or fewer bytes than it needs aligned.
  bool IsPartial = false;
};

} // namespace

/// The size that suffixes such as `.v4.f32` give.
static unsigned bytesOfSuffixes(StringRef Opcode) {
  unsigned Lanes = 1, Bits = 0;
  for (StringRef Suffix : llvm::split(Opcode, '.')) {
    unsigned Number = 0;
    if (Suffix.consume_back("x2"))
      Lanes *= 2;
    if (Suffix.consume_front("v") && !Suffix.getAsInteger(10, Number))
      Lanes *= Number;
    else if (!Suffix.ltrim("bfsu").getAsInteger(10, Number))
      Bits = Number;
  }
  return Lanes * Bits / CHAR_BIT;
}

static std::optional<MemoryOperand> parseAddress(StringRef Text) {
  MemoryOperand Operand;
  Text = Text.trim();
  if (!Text.consume_front("[") || !Text.consume_back("]"))
    return std::nullopt;
  Text = Text.trim();
  if (!Text.consume_front("%") || Text.consumeInteger(10, Operand.Index))
    return std::nullopt;
  Text = Text.ltrim(" +");
  if (!Text.empty() && Text.getAsInteger(0, Operand.Offset))
    return std::nullopt;
  return Operand;
}

static Instruction parseInstruction(StringRef Text) {
  constexpr StringRef Blank = " \t\r\n";
  Instruction Parsed;
  Text = Text.ltrim(" \t\r\n{}");
  if (Text.starts_with("@")) {
    Parsed.IsPredicated = true;
    Text = Text.substr(Text.find_first_of(Blank)).ltrim();
  }
  const StringRef Opcode = Text.take_front(Text.find_first_of(" \t\r\n{["));
  llvm::SmallVector<StringRef> Fields;
  Text.drop_front(Opcode.size()).split(Fields, ',');
  for (StringRef Field : Fields)
    if (std::optional<MemoryOperand> Operand = parseAddress(Field))
      Parsed.Operands.push_back(*Operand);
  if (Parsed.Operands.empty())
    return Parsed;

  StringRef Operation = Opcode;
  Operation.consume_front("multimem.");
  const StringRef Name = Operation.split('.').first;
  if (Name == "st" || Name == "stmatrix" || Name == "cp")
    Parsed.Operands[0].Kind = AccessKind::Store;
  else if (Name == "atom" || Name == "red")
    Parsed.Operands[0].Kind = AccessKind::Atomic;
  constexpr unsigned MatrixRowBytes = 16;
  if (Name == "ldmatrix" || Name == "stmatrix") {
    Parsed.Bytes = MatrixRowBytes;
    // Eight lanes give the rows of each matrix.
    Parsed.Lanes = Opcode.contains(".x1") ? 8 : Opcode.contains(".x2") ? 16 : 0;
  } else if (llvm::is_contained({"ld", "ldu", "ld_reduce", "st", "atom", "red"},
                                Name)) {
    Parsed.Bytes = bytesOfSuffixes(Opcode);
  } else if (Name == "cp" && Opcode.contains("async.bulk")) {
    // After the two ends comes a barrier. A tensor's end is no plain operand,
    // and the other needs more.
    constexpr unsigned BulkAlignment = 16, TensorAlignment = 128;
    const bool IsTensor = Opcode.contains(".tensor");
    Parsed.Operands.truncate(
        std::min<size_t>(Parsed.Operands.size(), IsTensor ? 1 : 2));
    if (Opcode.contains(".prefetch") ||
        (IsTensor && Opcode.contains(".global.shared")))
      Parsed.Operands[0].Kind = AccessKind::Load;
    Parsed.Bytes = IsTensor ? TensorAlignment : BulkAlignment;
    Parsed.IsPartial = true;
  } else if (Opcode.starts_with("cp.async.c") && Fields.size() > 2) {
    StringRef Size = Fields[2].trim();
    Parsed.IsPartial = Fields.size() > 3 && !Opcode.contains("cache_hint");
    unsigned Number = 0;
    const bool IsOperand = Size.consume_front("%");
    if (!Size.getAsInteger(10, Number))
      IsOperand ? void(Parsed.SizeOperand = Number)
                : void(Parsed.Bytes = Number);
  }
  return Parsed;
}

static Term isAmongLanes(Machine &Run, int64_t Lanes) {
  if (Lanes == 0)
    return Run.Pool.truth(true);
  Term Rank = Run.Pool.constant(0);
  for (const unsigned Axis : {2, 1, 0})
    Rank = Rank * Run.Pool.builtin(SymbolKind::BlockDim, Axis) +
           Run.Pool.builtin(SymbolKind::ThreadIdx, Axis);
  return less(floorMod(Rank, Run.Pool.constant(Run.Unit.Arch.WarpSize)),
              Run.Pool.constant(Lanes));
}

void modelAssembly(Machine &Run, const GCCAsmStmt &Assembly,
                   ArrayRef<const Expr *> Written, ArrayRef<Scalar> Operands) {
  if (const std::optional<EffectKind> Kind = effectOfAssembly(Assembly))
    Run.Events.recordEffect(*Kind, Assembly);
  const unsigned Outputs = Assembly.getNumOutputs();
  const std::string Text = Assembly.getAsmString();
  if (StringRef(Text).trim().rtrim(';') == "trap" ||
      StringRef(Text).trim().rtrim(';') == "exit")
    return Run.abortProgram();

  llvm::SmallVector<Term> Inputs;
  for (const Scalar &Input : llvm::drop_begin(Operands, Outputs))
    Inputs.push_back(Input.Value);
  llvm::SmallVector<bool> Understood(Operands.size());
  for (StringRef Line : llvm::split(Text, ';')) {
    const Instruction Parsed = parseInstruction(Line);
    int64_t Bytes = Parsed.Bytes;
    if (Parsed.SizeOperand && *Parsed.SizeOperand < Operands.size())
      Bytes = Operands[*Parsed.SizeOperand].Value.constant().value_or(0);
    for (const MemoryOperand &Used : Parsed.Operands) {
      if (Used.Index < Outputs || Used.Index >= Operands.size() ||
          !llvm::isUInt<8>(Bytes) || !llvm::isPowerOf2_64(Bytes))
        continue;
      Understood[Used.Index] = true;
      // How far it reaches is not modelled.
      if (Line.contains(".bulk"))
        Run.Events.recordEscape(Operands[Used.Index].Value);
      const Expr &Site = *Written[Used.Index];
      Scalar Address = Operands[Used.Index];
      Address.Value = Address.Value + Used.Offset;
      const QualType Pointee =
          Site.IgnoreParenCasts()->getType()->getPointeeType();
      if (Bytes > Run.Layout.alignOf(Pointee) &&
          (Bytes > 4 || Run.Layout.elementBytes(Pointee)))
        Address =
            Run.Symbols.demandAlignment(Address, Bytes, Assembly.getAsmLoc());
      const Term Runs = Parsed.IsPredicated
                            ? nonZero(Run.Symbols
                                          .fresh(Run.Unit.AST.BoolTy,
                                                 SymbolKind::Opaque, "", Inputs)
                                          .Value)
                            : isAmongLanes(Run, Parsed.Lanes);
      Run.branch(
          Runs,
          [&] {
            Run.Events.recordBytes(Used.Kind, Address,
                                   Parsed.IsPartial ? 0 : Bytes, Bytes, Site);
          },
          [] {});
      if (Used.Kind != AccessKind::Load)
        Run.Contents.overwrite(Address.Value, Parsed.IsPartial ? 0 : Bytes);
    }
  }

  // An address in another address space has the same alignment.
  const bool Converts = Outputs == 1 && Inputs.size() == 1 &&
                        StringRef(Text).contains("cvta.") &&
                        !StringRef(Text).contains('[');
  for (unsigned I = Outputs; I < Operands.size(); ++I)
    if (!Understood[I] && !Converts && baseOf(Operands[I].Value))
      Run.Events.recordEscape(Operands[I].Value);
  const bool Loads = llvm::is_contained(Understood, true);
  for (unsigned I = 0; I < Outputs; ++I) {
    const QualType Type = Written[I]->getType();
    Run.store(Operands[I], Type,
              Converts ? Operands.back()
                       : Run.Symbols.fresh(Type, SymbolKind::Opaque, "",
                                           Loads ? ArrayRef<Term>() : Inputs),
              *Written[I]);
  }
}

} // namespace cudatidy
