#include "tool/clangd/Hover.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/AccessShape.h"
#include "checks/CudaCheck.h"
#include "checks/Wording.h"
#include "tool/clangd/OpenFile.h"
#include "tool/project/TidyHost.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace cudatidy {
namespace {

/// Of a template or a helper, which may stand for many accesses.
constexpr size_t MaxAccessesJudged = 16;
constexpr size_t MaxAccessesShown = 3;
constexpr size_t MaxAddressLength = 160;

struct HoveredAccess {
  const KernelModel *Kernel;
  const Access *Made;
};

/// The length of the shortest text at \p Offset that stands for \p Made: its
/// own, or the name of a helper that makes it.
std::optional<unsigned> closenessOf(const Access &Made, unsigned Offset,
                                    const SourceManager &Sources) {
  SmallVector<const Expr *> Texts{Made.Expression};
  for (const Expr *Site : Made.Calls)
    if (const auto *Call = dyn_cast<CallExpr>(Site))
      Texts.push_back(Call->getCallee());
  std::optional<unsigned> Least;
  for (const Expr *Each : Texts)
    if (const auto Text = TextSpan::of(Each->getSourceRange(), Sources);
        Text && Text->Begin <= Offset && Offset < Text->End)
      Least = std::min(Least.value_or(UINT_MAX), Text->End - Text->Begin);
  return Least;
}

std::vector<HoveredAccess> accessesAt(unsigned Offset, Analysis &Unit) {
  std::map<unsigned, std::vector<HoveredAccess>> ByCloseness;
  for (const FunctionDecl *Function : Unit.sampledKernels()) {
    const KernelModel &Kernel = Unit.model(*Function);
    for (const Access &Made : Kernel.Accesses)
      if (const auto Closeness =
              closenessOf(Made, Offset, Unit.context().getSourceManager());
          Closeness && Made.Kind != AccessKind::Promise &&
          !Made.Expression->containsErrors())
        ByCloseness[*Closeness].push_back({&Kernel, &Made});
  }
  return ByCloseness.empty() ? std::vector<HoveredAccess>()
                             : ByCloseness.begin()->second;
}

std::string asCode(StringRef Text) { return ("`" + Text + "`").str(); }

std::string nameOfBuffer(Term Base) {
  return Base && !Base.symbol()->Name.empty() ? asCode(Base.symbol()->Name)
                                              : "the buffer";
}

std::string describeWidth(const Access &Made, const PrintingPolicy &Policy) {
  constexpr std::array Kinds = {"Load", "Store", "Atomic"};
  std::string Text = Kinds[llvm::to_underlying(Made.Kind)];
  if (Made.Bytes != 0)
    Text += " of " + counted(Made.Bytes, "byte");
  if (!Made.Type.isNull())
    Text +=
        " (" + asCode(Made.Type.getUnqualifiedType().getAsString(Policy)) + ")";
  return Text;
}

std::string describeStart(const AccessShape &Shape) {
  const std::string Name = nameOfBuffer(Shape.Base);
  const Region &Memory = Shape.Base.symbol()->Memory;
  const char *Form = "{0} is declared with an alignment of {1}";
  if (Shape.BaseAlignment > Memory.Alignment)
    Form = "{0} is aligned to {1}";
  else if (Memory.Where == Storage::Allocated)
    Form = "{0} is allocated with an alignment of {1}";
  else if (Memory.Where == Storage::Unknown)
    Form = "The allocation of {0} is not seen, so it counts as aligned to {1}";
  std::string Text = formatv(Form, Name, Shape.BaseAlignment);
  Text.front() = llvm::toUpper(Text.front());
  return Text;
}

std::string describeAlignment(const Access &Made, const AccessShape &Shape) {
  std::string Text = counted(Shape.Alignment, "byte");
  if (Shape.Fault)
    Text += formatv(
        ", but it needs {0}, and is misaligned{1}", Made.Alignment,
        Shape.Fault->Failing.Choices.empty()
            ? ""
            : " when " + asCode(describeChoices(Shape.Fault->Failing.Choices)));
  else if (Shape.Alignment < Made.Alignment)
    Text += formatv("; the {0} that it needs are not proved", Made.Alignment);
  if (Shape.RestsOnType)
    return Text + ". Only the pointer's type vouches for that.";
  if (!Shape.Base)
    return Text + ".";
  Text += ". " + describeStart(Shape);
  if (Shape.OffsetAlignment == 1)
    Text += ", and the offset may be odd";
  else if (Shape.OffsetAlignment != 0)
    Text +=
        formatv(", and the offset is a multiple of {0}", Shape.OffsetAlignment);
  std::vector<std::string> Reasons;
  for (const Term Fact : Shape.Reasons)
    Reasons.push_back(spelled(Fact) ? asCode(*spelled(Fact)) : "a test");
  return Text + (Reasons.empty() ? "" : ", given " + listed(Reasons)) + ".";
}

std::string describeStride(const Access &Made, const AccessShape &Shape) {
  switch (Shape.Steps) {
  case Stepping::Private:
    return "none, since each thread has its own copy.";
  case Stepping::Unknown:
    return "not known, since the address has a value that is read from memory "
           "or not followed.";
  case Stepping::Uneven:
    return "uneven, since the address is not linear in `threadIdx.x`.";
  case Stepping::Even:
  case Stepping::EvenInWarp:
    break;
  }
  const std::optional<int64_t> Bytes = Shape.Stride.constant();
  const std::optional<std::string> Formula = spelled(Shape.Stride);
  std::string Text = Bytes     ? counted(*Bytes, "byte")
                     : Formula ? asCode(*Formula) + " bytes"
                               : "a computed number of bytes";
  Text += " from one `threadIdx.x` to the next";
  if (Shape.Steps == Stepping::EvenInWarp)
    Text += " in each group of 32";
  if (Bytes == 0)
    return Text + ", so they share the address.";
  if (Bytes && Made.Bytes != 0 && std::abs(*Bytes) >= Made.Bytes)
    return Text +
           (std::abs(*Bytes) == Made.Bytes
                ? ", so they are contiguous."
                : ", which leaves gaps of " +
                      counted(std::abs(*Bytes) - Made.Bytes, "byte") + ".");
  return Text + ".";
}

std::string describeShape(const Access &Made, const AccessShape &Shape) {
  std::string Text = Shape.Launches == 0 ? ", with no launch in sight\n\n"
                     : Shape.Launches == 1
                         ? ", under its launch\n\n"
                         : ", under the worst of its launches\n\n";
  Text += "- Alignment: " + describeAlignment(Made, Shape) + "\n";
  Text += "- Stride: " + describeStride(Made, Shape) + "\n";
  const Term Address = Made.Address.Value;
  if (const std::string Formula = Address.str();
      Formula.size() <= MaxAddressLength &&
      llvm::none_of(Address.symbols(),
                    [](Term Each) { return Each.symbol()->Name.empty(); })) {
    Text += "- Address in bytes: " + asCode(Formula);
    for (const Term Each : Address.symbols())
      if (isKind(Each, SymbolKind::Counter))
        Text += ", in iteration " + asCode(Each.symbol()->Name);
    Text += "\n";
  }
  return Text;
}

std::string describeAll(ArrayRef<HoveredAccess> All, Analysis &Unit) {
  // The load and the store of a compound assignment are told once.
  llvm::MapVector<std::string, std::vector<std::string>,
                  std::map<std::string, unsigned>>
      Widths;
  for (const auto &[Kernel, Made] : All.take_front(MaxAccessesJudged)) {
    auto &Alike = Widths[describeShape(*Made, shapeOf(Unit, *Kernel, *Made))];
    if (std::string Width =
            describeWidth(*Made, Unit.context().getPrintingPolicy());
        !llvm::is_contained(Alike, Width))
      Alike.push_back(std::move(Width));
  }
  std::vector<std::string> Parts;
  for (auto &[Shape, Alike] : Widths) {
    for (std::string &Later : llvm::drop_begin(Alike))
      Later.front() = llvm::toLower(Later.front());
    if (Parts.size() < MaxAccessesShown)
      Parts.push_back(listed(Alike) + Shape);
  }
  if (Widths.size() > MaxAccessesShown || All.size() > MaxAccessesJudged)
    Parts.emplace_back("More accesses are made here.\n");
  return llvm::join(Parts, "\n");
}

} // namespace

std::string describeAccessesAt(Sema &Semantics, clangd::Position Cursor) {
  const SourceManager &Sources = Semantics.getSourceManager();
  const OptionalFileEntryRef Main =
      Sources.getFileEntryRefForID(Sources.getMainFileID());
  if (!Semantics.getLangOpts().CUDA || !Main)
    return {};
  CheckConfig Config;
  std::shared_ptr<const Links> Told;
  std::vector<TextSpan> Errors;
  std::optional<size_t> Offset;
  OpenFile::with(realPath(Main->getName()), [&](OpenFile &Open) {
    if (Open.IsHalfTyped || Open.Config.Enabled.empty())
      return;
    Config = Open.Config;
    Told = Open.Told;
    Errors = Open.Errors;
    Offset = llvm::expectedToOptional(clangd::positionToOffset(
        Open.Text, Cursor, /*AllowPastEndOfLine=*/false));
  });
  if (!Offset)
    return {};
  const auto Point = static_cast<unsigned>(*Offset);
  const KernelFocus Focus(Semantics, {Point, Point});
  if (!Focus.hasDeviceCode() ||
      llvm::any_of(Errors, [&](TextSpan Error) { return Focus.meets(Error); }))
    return {};
  TidyHost Host(Config);
  SharedAnalysis Shared(Host.context());
  if (Told)
    Shared.Linked = *Told;
  Analysis &Unit = Focus.confine(Shared);
  return describeAll(accessesAt(Point, Unit), Unit);
}

} // namespace cudatidy
