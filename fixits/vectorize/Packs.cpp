#include "fixits/vectorize/Packs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cudatidy {

std::string grouped(StringRef Sum) {
  return Sum.find_first_of(" ()+-*/%&|<>?") == StringRef::npos
             ? Sum.str()
             : "(" + Sum.str() + ")";
}

std::string plus(StringRef Left, StringRef Right) {
  return Left.empty() || Right.empty() ? (Left + Right).str()
                                       : (Left + " + " + Right).str();
}

/// What the names of the toolkit's vectors of \p Type begin with, or nothing.
static StringRef toolkitStem(const ElementType &Type) {
  return StringSwitch<StringRef>(Type.Fixed ? StringRef(Type.Spelling) : "")
      .Case("float", "float")
      .Cases({"int", "int32_t"}, "int")
      .Cases({"unsigned int", "uint32_t", "uint"}, "uint")
      .Case("double", "double")
      .Case("long long", "longlong")
      .Case("unsigned long long", "ulonglong")
      .Default({});
}

PackWriter::PackWriter(const Plan &Rewrite, FreshNames &Names, CodeWriter &Out,
                       StringRef Suffix, StringRef Origin)
    : Rewrite(Rewrite), Names(Names), Out(Out), Origin(Origin) {
  unsigned Bytes = widestStreams(Rewrite).front()->Type.Bytes;
  bool UsesToolkit =
      !Rewrite.isRun() && all_of(Rewrite.Streams, [&](const StreamPlan &Array) {
        return !Array.Packed ||
               (!toolkitStem(Array.Type).empty() && Array.Type.Bytes == Bytes);
      });
  Width = UsesToolkit || Rewrite.isRun() ? std::to_string(lanesOf(Rewrite))
                                         : Names.take({"width", "lanes"});
  if (!UsesToolkit)
    Member = Names.take({"lane", "item"});
  for (const StreamPlan &Array : Rewrite.Streams) {
    std::string Root = Array.Root->getName().rtrim('_').str();
    NamedStream Named{Array, Array.Pointer};
    if (!Array.Wraps && grouped(Array.Pointer) != Array.Pointer)
      Named.Row = Names.take({Root + "_row", Root + "_start"});
    Named.Element = Names.take({Root + "_" + Suffix.str(), Root + "_element"});
    Named.Pack = Names.take({Root + "_pack"});
    if (UsesToolkit)
      Named.PackType = toolkitStem(Array.Type).str() + Width;
    Streams.push_back(std::move(Named));
  }
}

std::string PackWriter::start(const NamedStream &Array) const {
  return plus(Array.Row, Origin);
}

std::string PackWriter::alignmentOf(const ElementType &Type) const {
  std::string Whole = formatv("{0} * sizeof({1})", Width, Type.Spelling);
  if (!Rewrite.isRun())
    return Whole;
  // A run may be longer than a vector, and its length no power of two.
  unsigned Group = 1U << countr_zero(lanesOf(Rewrite));
  if (Type.Fixed)
    return std::to_string(std::min(Group * Type.Bytes, Rewrite.Options.Bytes));
  return formatv("{0} * sizeof({1}) < {2} ? {0} * sizeof({1}) : {2}", Group,
                 Type.Spelling, Rewrite.Options.Bytes);
}

void PackWriter::declareTypes() {
  if (!Rewrite.isRun()) {
    Strings Sizes;
    for (const StreamPlan *Array : widestStreams(Rewrite))
      Sizes.push_back("sizeof(" + Array->Type.Spelling + ")");
    Out.line(formatv("constexpr int {0} = {1} / {2};", Width,
                     Rewrite.Options.Bytes, spellLargest(Sizes)));
  }
  StringMap<std::string> Declared;
  for (NamedStream &Array : Streams) {
    if (!Array.Packed)
      continue;
    std::string &Name = Declared[Array.Type.Spelling];
    if (Name.empty()) {
      Name = Names.take({"Pack"});
      Out.line(formatv("struct alignas({0}) {1} {{ {2} {3}[{4}]; };",
                       alignmentOf(Array.Type), Name, Array.Type.Spelling,
                       Member, Width));
    }
    Array.PackType = Name;
  }
}

void PackWriter::declare() {
  Out.line(formatv(
      "// Go {0} bytes at a time where the arrays allow it, else one by one.",
      Rewrite.Options.Bytes));
  if (!Member.empty())
    declareTypes();
  for (auto [Number, Array] : enumerate(Streams)) {
    bool IsTested = any_of(Rewrite.Separations, [&](Separation Pair) {
      return Pair.Written == Number || Pair.Other == Number;
    });
    if (Array.Row != Array.Pointer && (Array.Packed || IsTested))
      Out.line(formatv("{0} *{1} = {2};", Array.qualified(Array.Type.Spelling),
                       Array.Row, Array.Pointer));
  }
}

static void addOnce(Strings &All, const std::string &Next) {
  if (!is_contained(All, Next))
    All.push_back(Next);
}

void PackWriter::addAlignmentTests(Strings &Tests) const {
  for (const Multiple &Needed : Rewrite.Multiples)
    addOnce(Tests,
            formatv("{0} % {1} == 0", Needed.Value,
                    Needed.OfBytes ? std::to_string(Rewrite.Work->vectorBytes())
                                   : Width));
  MapVector<StringRef, Strings> ByPack;
  for (const NamedStream &Array : packed())
    addOnce(
        ByPack[Member.empty() ? packed().begin()->PackType : Array.PackType],
        "(size_t)" + grouped(start(Array)));
  for (const auto &[Type, Addresses] : ByPack)
    Tests.push_back(formatv(
        Addresses.size() == 1 ? "{0} % {1}({2}) == 0" : "({0}) % {1}({2}) == 0",
        join(Addresses, " | "), Rewrite.isRun() ? "alignof" : "sizeof", Type));
}

/// Writes the lambda that tells whether two arrays share no element.
std::string PackWriter::declareApart(StringRef Count) {
  const std::string &Type = Streams.front().Type.Spelling;
  bool OneType = all_of(Streams, [&](const NamedStream &Array) {
    return Array.Type.Spelling == Type;
  });
  std::string Apart = Names.take({"apart", "disjoint"});
  std::string Left = Names.take({"lhs", "left"});
  std::string Right = Names.take({"rhs", "right"});
  Out.open(formatv("auto {0} = [&](const {1} *{2}, const {1} *{3})", Apart,
                   OneType ? Type : "auto", Left, Right));
  Out.line(formatv(OneType ? "return {0} + {2} <= {1} || {1} + {2} <= {0};"
                           : "return (size_t)({0} + {2}) <= (size_t){1} || "
                             "(size_t)({1} + {2}) <= (size_t){0};",
                   Left, Right, Count));
  Out.close("};");
  return Apart;
}

void PackWriter::addSeparationTests(Strings &Tests, StringRef Count) {
  std::string Apart;
  for (Separation Pair : Rewrite.Separations) {
    const NamedStream &Written = Streams[Pair.Written];
    const NamedStream &Other = Streams[Pair.Other];
    std::string Left = start(Written);
    std::string Right = start(Other);
    if (Written.Wraps || Other.Wraps) {
      bool Alike = Written.Type.Spelling == Other.Type.Spelling;
      addOnce(Tests, formatv("{0}{1} != {0}{2}", Alike ? "" : "(size_t)",
                             grouped(Left), grouped(Right)));
      continue;
    }
    if (Apart.empty())
      Apart = declareApart(Count);
    Tests.push_back(formatv(Pair.MayCoincide ? "({1} == {2} || {0}({1}, {2}))"
                                             : "{0}({1}, {2})",
                            Apart, Left, Right));
  }
  for (const Exclusion &Single : Rewrite.Exclusions)
    addOnce(Tests, formatv("({0} < {1} || {0} >= {1} + {2})", Single.Address,
                           start(Streams[Single.Written]), Count));
}

std::string PackWriter::declareTest(Strings Tests, StringRef Count) {
  addAlignmentTests(Tests);
  addSeparationTests(Tests, Count);
  std::string Wide = Names.take({"wide", "packable"});
  Out.list("const bool " + Wide + " = ", Tests, " &&", ";");
  return Wide;
}

/// The hinted intrinsics take no structs, so a pack passes through this type.
StringRef PackWriter::hintedType(const NamedStream &Array) const {
  static constexpr llvm::StringLiteral BySize[] = {"char", "short", "int",
                                                   "int2", "int4"};
  if (Member.empty())
    return Array.PackType;
  return BySize[Log2_32(Array.Type.Bytes * lanesOf(Rewrite))];
}

/// nvcc takes twice the instructions to unpack a struct of bytes as it does for
/// words. That shows in a loop that only reads.
bool PackWriter::loadsWords(const NamedStream &Array) const {
  SmallVector<const StreamPlan *, 2> Widest = widestStreams(Rewrite);
  return Rewrite.Work->Kind == SweepKind::Strided && !Rewrite.Work->stores() &&
         Widest.size() == 1 &&
         Widest.front()->Type.Spelling == Array.Type.Spelling &&
         (!Array.Type.Fixed || Array.Type.Bytes == 1);
}

static std::string castTo(const Twine &Type, StringRef Pointer) {
  return ("reinterpret_cast<" + Type + " *>(" + Pointer + ")").str();
}

static std::string elementAt(const std::string &Pointer, StringRef Number) {
  return Number.empty() ? "*" + Pointer : Pointer + "[" + Number.str() + "]";
}

void PackWriter::load(const NamedStream &Array, StringRef Pointer,
                      StringRef Number) {
  std::string Declared = Array.qualified(Array.PackType) + " " + Array.Pack;
  if (!Array.Loads)
    return Out.line(Declared + ";");
  if (Array.LoadHint.empty() && !loadsWords(Array))
    return Out.line(
        Declared + " = " +
        elementAt(castTo("const " + Array.PackType, Pointer), Number) + ";");
  std::string Words = castTo("const " + hintedType(Array), Pointer);
  std::string Loaded = Array.LoadHint.empty() ? elementAt(Words, Number)
                                              : Array.LoadHint.str() + "(" +
                                                    plus(Words, Number) + ")";
  if (Member.empty())
    return Out.line(Declared + " = " + Loaded + ";");
  std::string Bits = Names.take({Array.Pack + "_bits"});
  Out.line(formatv("const {0} {1} = {2};", hintedType(Array), Bits, Loaded));
  Out.line(Array.PackType + " " + Array.Pack + ";");
  Out.line(formatv("memcpy(&{0}, &{1}, sizeof({1}));", Array.Pack, Bits));
}

void PackWriter::store(const NamedStream &Array, StringRef Pointer,
                       StringRef Number) {
  if (!Array.Stores)
    return;
  if (Array.StoreHint.empty())
    return Out.line(elementAt(castTo(Array.PackType, Pointer), Number) + " = " +
                    Array.Pack + ";");
  std::string Value = Array.Pack;
  if (!Member.empty()) {
    Value = Names.take({Array.Pack + "_bits", Array.Pack + "_out"});
    Out.line(hintedType(Array) + " " + Value + ";");
    Out.line(formatv("memcpy(&{0}, &{1}, sizeof({0}));", Value, Array.Pack));
  }
  Out.line(formatv("{0}({1}, {2});", Array.StoreHint,
                   plus(castTo(hintedType(Array), Pointer), Number), Value));
}

} // namespace cudatidy
